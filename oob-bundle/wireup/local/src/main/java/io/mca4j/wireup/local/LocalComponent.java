package io.mca4j.wireup.local;

import io.mca4j.framework.Answer;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import io.mca4j.framework.Parameters;
import io.mca4j.wireup.LocalLauncher;
import io.mca4j.wireup.Wireup;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.propertytypes.ServiceRanking;

/**
 * Outranks the foreign launchers, whose variables a rank also inherits when {@code mca run} is
 * inside one of their jobs.
 */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "wireup", name = "local")
@ServiceRanking(100)
@Param(
    key = LocalComponent.TIMEOUT,
    type = Param.Type.DURATION,
    byDefault = "5m",
    min = "1s",
    help = "How long a rank waits for all the others to start.")
public final class LocalComponent implements McaComponent<Wireup> {
  static final String TIMEOUT = "wireup_local_timeout";

  private final @Nullable LocalLauncher launcher;

  @Activate
  public LocalComponent(
      @Reference(cardinality = ReferenceCardinality.OPTIONAL) @Nullable LocalLauncher launcher) {
    this.launcher = launcher;
  }

  @Override
  public Answer query(McaContext context) {
    return launcher == null
        ? new Answer.Declined("this process was not started by 'mca run'")
        : new Answer.Available();
  }

  @Override
  public Wireup open(McaContext context) {
    Parameters parameters = context.parameters();
    return Objects.requireNonNull(launcher)
        .wireup(parameters.duration(TIMEOUT), parameters.describe(TIMEOUT));
  }
}

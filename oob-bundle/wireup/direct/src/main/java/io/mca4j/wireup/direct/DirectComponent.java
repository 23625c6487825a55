package io.mca4j.wireup.direct;

import io.mca4j.framework.Answer;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import io.mca4j.wireup.Wireup;
import java.io.IOException;
import java.util.function.IntConsumer;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Outranks the foreign launchers, since a user must ask for it. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "wireup", name = "direct")
@ServiceRanking(60)
@Param(
    key = Settings.ADDRESS,
    type = Param.Type.TEXT,
    level = 2,
    help =
        "The host:port where rank 0 listens, the same on every rank. Setting it makes this process a rank of a job that has no launcher.")
@Param(
    key = Settings.RANK,
    type = Param.Type.INT,
    byDefault = "-1",
    level = 2,
    help = "This process's rank, from 0 to wireup_direct_size - 1.")
@Param(
    key = Settings.SIZE,
    type = Param.Type.INT,
    byDefault = "0",
    min = "0",
    max = "" + Settings.MAX_RANKS,
    level = 2,
    help = "The number of ranks.")
@Param(
    key = Settings.SECRET_FILE,
    type = Param.Type.TEXT,
    level = 2,
    help =
        "A file with the same 16 or more random bytes on every rank, which only its owner can read.")
@Param(
    key = Settings.TIMEOUT,
    type = Param.Type.DURATION,
    byDefault = "15m",
    min = "1s",
    max = "1h",
    level = 3,
    help =
        "How long a rank waits for the others to start, and in a logged job for a lost one to come back.")
public final class DirectComponent implements McaComponent<Wireup> {
  private final IntConsumer onAbort;

  /** An abort ends a JVM that is only a rank. A user's container may hold much else. */
  @Activate
  public DirectComponent(BundleContext bundle) {
    this(Boolean.parseBoolean(bundle.getProperty("mca4j.launched")) ? System::exit : _ -> {});
  }

  DirectComponent(IntConsumer onAbort) {
    this.onAbort = onAbort;
  }

  @Override
  public Answer query(McaContext context) {
    return Settings.isAskedFor(context.parameters())
        ? new Answer.Available()
        : new Answer.Declined(Settings.ADDRESS + " is not set");
  }

  @Override
  public Wireup open(McaContext context) throws IOException {
    return new DirectWireup(Settings.read(context.parameters()), context::warn, onAbort);
  }
}

package io.mca4j.oob.internal;

import io.mca4j.framework.Framework;
import io.mca4j.framework.FrameworkInfo;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.McaException;
import io.mca4j.framework.Parameters;
import io.mca4j.framework.Policy;
import io.mca4j.framework.Selected;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Supervisor;
import io.mca4j.wireup.Wireup;
import io.mca4j.wireup.Wiring;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;

/** Holds the one wire-up of this process. */
@Component(
    service = {Framework.class, Wiring.class, WireupFramework.class},
    immediate = true)
public final class WireupFramework implements Framework<Wireup>, Wiring {
  /**
   * Settings that only make sense in a job of many ranks, whether or not their component is there.
   */
  private static final List<String> REQUESTS =
      List.of("wireup_direct_address", "wireup_direct_size");

  /** The number of tasks, as foreign launchers give it. */
  private static final List<String> TASKS =
      List.of("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS");

  private final boolean launched;
  private boolean abandoned;
  private boolean closed;
  private volatile @Nullable McaContext context;
  private volatile @Nullable Wireup selected;
  private final SingleRank single =
      new SingleRank(message -> Objects.requireNonNull(context).warn(message));

  @Activate
  public WireupFramework(BundleContext bundle) {
    launched = Boolean.parseBoolean(bundle.getProperty("mca4j.launched"));
  }

  @Override
  public FrameworkInfo info() {
    return new FrameworkInfo(
        "wireup", "Tells a rank who it is and where its peers are", Policy.ONE, false, List.of());
  }

  @Override
  public Class<Wireup> moduleType() {
    return Wireup.class;
  }

  @Override
  public void open(McaContext context) {
    this.context = context;
  }

  @Override
  public Optional<Selected<Wireup>> fallback() {
    return Optional.of(new Selected<>("single", 0, single));
  }

  @Override
  public void serve(List<Selected<Wireup>> modules, boolean forced) {
    // The first choice is the rank's identity, so it stays even if its bundle is stopped.
    if (selected == null || closed) {
      Wireup first = modules.isEmpty() ? null : modules.getFirst().module();
      if (first == null || first == single) {
        refuseToRunAlone();
      }
      selected = first;
      closed = false;
    }
  }

  private void refuseToRunAlone() {
    Parameters parameters = Objects.requireNonNull(context).parameters();
    if (parameters.isSet("wireup") && parameters.list("wireup").contains("single")) {
      return;
    }
    // mca4j's own launcher looks at the tasks itself, since it must also tell theirs.
    Optional<String> request =
        Stream.concat(
                REQUESTS.stream()
                    .filter(parameters::isSet)
                    .map(key -> key + " is set, but wireup/direct does not serve"),
                TASKS.stream()
                    .filter(
                        name ->
                            !launched
                                && System.getenv()
                                    .getOrDefault(name, "")
                                    .matches("[2-9]|[1-9][0-9]+"))
                    .map(
                        name ->
                            "%s is %s, but no wire-up reaches the other tasks"
                                .formatted(name, System.getenv(name))))
            .findFirst();
    if (request.isPresent()) {
      throw new McaException(
          McaException.Kind.UNSUPPORTED, request.get() + ", and this process will not run alone.");
    }
  }

  @Override
  public Optional<String> drain(Wireup module, Duration timeout) {
    return module == selected
        ? Optional.of("the running job: a wire-up cannot be swapped")
        : Optional.empty();
  }

  @Override
  public boolean abandon(Wireup module) {
    abandoned |= module == selected;
    return module != selected;
  }

  @Override
  public void close() {
    closed = true;
    if (abandoned) {
      abandoned = false;
      selected().finish();
    }
  }

  Wireup selected() {
    Wireup wireup = selected;
    if (wireup == null) {
      throw new McaException("No wireup component is selected, so this process has no rank.");
    }
    return wireup;
  }

  @Override
  public Identity identity() {
    return selected().identity();
  }

  @Override
  public Optional<Supervisor> supervisor() {
    return selected().supervisor();
  }

  @Override
  public void abort(int status, String message) {
    selected().abort(status, message);
  }
}

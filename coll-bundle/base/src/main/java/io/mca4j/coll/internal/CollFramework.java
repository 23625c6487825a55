package io.mca4j.coll.internal;

import io.mca4j.coll.Coll;
import io.mca4j.coll.spi.Planner;
import io.mca4j.framework.Framework;
import io.mca4j.framework.FrameworkInfo;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.McaException;
import io.mca4j.framework.Policy;
import io.mca4j.framework.Selected;
import io.mca4j.mpool.Pools;
import io.mca4j.oob.Oob;
import io.mca4j.wireup.Identity;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.wiring.BundleWiring;

/** The coll framework, as the selector drives it. It runs without a container too. */
public final class CollFramework implements Framework<Planner> {
  private static final FrameworkInfo INFO =
      new FrameworkInfo(
          "coll",
          "Plans the messages of collective calls",
          Policy.MANY,
          true,
          List.of("mpool", "vprotocol"));

  private final Planners planners = new Planners();
  private final BooleanSupplier logged;
  private final Runnable onOpen;
  private final Runnable onClose;
  private volatile @Nullable McaContext context;

  /** {@code onOpen} runs once the frameworks that this one needs have registered their services. */
  public CollFramework(BooleanSupplier logged, Runnable onOpen, Runnable onClose) {
    this.logged = logged;
    this.onOpen = onOpen;
    this.onClose = onClose;
  }

  /** Returns a service for this rank. The framework must be open. */
  public Coll newService(Oob oob, Identity identity, Pools pools) {
    boolean threadMultiple = Objects.requireNonNull(context).threadMultiple();
    return new CollService(planners, oob, identity, pools, threadMultiple);
  }

  @Override
  public FrameworkInfo info() {
    return INFO;
  }

  @Override
  public Class<Planner> moduleType() {
    return Planner.class;
  }

  @Override
  public void open(McaContext opened) {
    if (context == null) {
      context = opened;
      onOpen.run();
    }
  }

  @Override
  public void serve(List<Selected<Planner>> modules, boolean forced) {
    Set<Integer> kept = new HashSet<>();
    for (Selected<Planner> selected : modules) {
      kept.add(Planners.key(selected));
    }
    for (Planners.Slot slot : planners.serving()) {
      if (!kept.contains(slot.key) && logged.getAsBoolean()) {
        String problem =
            "This job is logged, and a restarted rank needs revision "
                + slot.revision
                + " of coll/"
                + slot.name
                + " to repeat its collectives.";
        if (!forced) {
          throw new McaException(
              McaException.Kind.UNSUPPORTED,
              problem + " Keep it selected, and put another first with 'mca:swap coll NAME'.");
        }
        Objects.requireNonNull(context).warn(problem + " Start it again.");
      }
    }
    planners.serve(modules);
  }

  /**
   * Never waits. A group that has agreed on this planner keeps it until its ranks agree on another,
   * which an idle group never does. So the planner is made to outlast its bundle.
   */
  @Override
  public Optional<String> drain(Planner module, Duration timeout) {
    Bundle bundle = FrameworkUtil.getBundle(module.getClass());
    BundleWiring wiring = bundle == null ? null : bundle.adapt(BundleWiring.class);
    if (wiring != null) {
      int options = BundleWiring.LISTRESOURCES_LOCAL | BundleWiring.LISTRESOURCES_RECURSE;
      for (String file : wiring.listResources("/", "*.class", options)) {
        load(file.substring(0, file.lastIndexOf('.')).replace('/', '.'), module);
      }
    }
    return Optional.empty();
  }

  private static void load(String name, Planner module) {
    try {
      Class.forName(name, false, module.getClass().getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      // The planner could not have loaded it either.
    }
  }

  @Override
  public Map<String, String> details() {
    return planners.details();
  }

  @Override
  public Map<String, Long> counters() {
    return planners.counters();
  }

  @Override
  public void close() {
    onClose.run();
    planners.serve(List.of());
    context = null;
  }
}

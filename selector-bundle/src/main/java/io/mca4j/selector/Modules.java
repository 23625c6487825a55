package io.mca4j.selector;

import io.mca4j.framework.Answer;
import io.mca4j.framework.Framework;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.McaException;
import io.mca4j.framework.McaModule;
import io.mca4j.framework.ParameterException;
import io.mca4j.selector.bundles.ComponentBundle;
import io.mca4j.selector.bundles.Loader;
import io.mca4j.selector.bundles.Requirements;
import io.mca4j.selector.bundles.TimedCall;
import io.mca4j.selector.choice.Availability;
import io.mca4j.selector.choice.Availability.Cause;
import io.mca4j.selector.choice.Candidate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;

/** Takes one framework's components through their life cycle: query, open, init, finish, close. */
final class Modules<M extends McaModule> {
  /** A module that is fixed for the job may wait for other processes, by a deadline of its own. */
  private static final Duration JOINING = Duration.ofHours(1);

  private final Framework<M> framework;
  private final String name;
  private final Host host;
  private final Loader loader;
  private final Map<ComponentBundle, Loader.Lease> leases = new HashMap<>();
  private final List<OpenModule<M>> open = new ArrayList<>();

  Modules(Framework<M> framework, String name, Host host, Loader loader) {
    this.framework = framework;
    this.name = name;
    this.host = host;
    this.loader = loader;
  }

  /** Returns both versions, if a component was built for an API that is not the one here. */
  Optional<String> apiMismatch(Bundle bundle) {
    Class<M> type = framework.moduleType();
    Optional<String> own =
        Requirements.mismatch(bundle, FrameworkUtil.getBundle(type), type.getPackageName(), name);
    return own.isPresent()
        ? own
        : Requirements.mismatch(
            bundle,
            FrameworkUtil.getBundle(Framework.class),
            Framework.class.getPackageName(),
            "MCA");
  }

  Availability query(ComponentBundle source, Pass pass) {
    Optional<String> mismatch = apiMismatch(source.bundle());
    if (mismatch.isPresent()) {
      return new Availability.Refusal(Cause.UNFIT, mismatch.get());
    }
    McaComponent<?> component;
    try {
      component = load(source, pass);
    } catch (McaException e) {
      return refusal(e);
    }
    try (Host.Context context = host.context(name, source.name())) {
      context.trace(Host.STEPS, "query " + source.label());
      return availability(
          TimedCall.call("its query", host.startTimeout(), () -> component.query(context), null));
    } catch (ParameterException | TimedCall.Expired e) {
      return refusal(e);
    } catch (McaException e) {
      return new Availability.Refusal(Cause.DECLINED, "its query threw " + e.getMessage());
    }
  }

  private static Availability availability(@Nullable Answer answer) {
    if (answer instanceof Answer.Available) {
      return new Availability.Offer(OptionalInt.empty());
    }
    if (answer instanceof Answer.Priority given) {
      return new Availability.Offer(OptionalInt.of(given.priority()));
    }
    return new Availability.Refusal(
        Cause.DECLINED,
        answer instanceof Answer.Declined declined ? declined.reason() : "it offers no module");
  }

  /** Keeps only the text, since an exception would pin the classes in its stack trace. */
  static Availability.Refusal refusal(McaException failure) {
    if (failure.getCause() instanceof InterruptedException) {
      return new Availability.Refusal(
          Cause.CHANGED, "a bundle was stopped while it waited for the other ranks");
    }
    Cause cause =
        failure instanceof ParameterException
            ? Cause.BAD_PARAMETER
            : failure instanceof Loader.Unresolved unresolved ? unresolved.cause : Cause.FAILED;
    return new Availability.Refusal(cause, TimedCall.describe(failure));
  }

  /** Opens and initialises a module, or throws {@link McaException} with the cause. */
  OpenModule<M> open(Candidate candidate, @Nullable ComponentBundle source, Pass pass) {
    McaComponent<?> component =
        source == null ? _ -> framework.fallback().orElseThrow().module() : load(source, pass);
    boolean alone = !isOpen(source);
    Host.Context context = host.context(name, candidate.name());
    try {
      M module =
          TimedCall.call(
              "its open or init",
              framework.info().swappable() ? host.startTimeout() : JOINING,
              () -> start(component, context, alone),
              late -> {
                late.finish();
                if (alone) {
                  component.close();
                }
              });
      OpenModule<M> opened = new OpenModule<>(module, source, candidate, context);
      open.add(opened);
      return opened;
    } catch (McaException e) {
      context.close();
      throw e;
    }
  }

  private M start(McaComponent<?> component, McaContext context, boolean alone) throws Exception {
    context.trace(Host.STEPS, "open");
    McaModule offered = component.open(context);
    boolean started = false;
    try {
      if (!framework.moduleType().isInstance(offered)) {
        throw new McaException("its open did not return a " + framework.moduleType().getName());
      }
      context.trace(Host.STEPS, "init");
      host.joining = framework.info().swappable() ? null : Thread.currentThread();
      offered.init();
      started = true;
      return framework.moduleType().cast(offered);
    } finally {
      if (host.joining == Thread.currentThread()) {
        host.joining = null;
      }
      if (!started && alone) {
        component.close();
      }
    }
  }

  /** Finishes a module that the framework has dropped, and closes its component after its last. */
  void finish(OpenModule<M> done) {
    forget(done);
    attempt(done.context, "finish", done.module::finish);
    Loader.Lease lease = leases.get(done.source);
    if (lease != null && !isOpen(done.source)) {
      attempt(done.context, "close", lease.component()::close);
    }
  }

  /** Drops a module whose finish the framework has taken upon itself. */
  void forget(OpenModule<M> done) {
    open.remove(done);
    done.context.close();
  }

  private void attempt(McaContext context, String step, TimedCall.Action action) {
    context.trace(Host.STEPS, step);
    try {
      TimedCall.run("it", host.startTimeout(), action);
    } catch (McaException e) {
      context.warn(step + " failed: " + e.getMessage());
    }
  }

  /** Lets go of every component that has no open module, so that its bundle can be unloaded. */
  void releaseIdle() {
    for (Loader.Lease lease : List.copyOf(leases.values())) {
      if (!isOpen(lease.source())) {
        leases.remove(lease.source());
        McaContext context = host.context(name, lease.source().name());
        context.trace(Host.STEPS, "unload " + lease.source().label());
        try {
          loader.release(lease);
        } catch (McaException e) {
          context.warn("unload failed: " + e.getMessage());
        }
      }
    }
  }

  private boolean isOpen(@Nullable ComponentBundle source) {
    return open.stream().anyMatch(each -> Objects.equals(each.source, source));
  }

  private McaComponent<?> load(ComponentBundle source, Pass pass) {
    Loader.Lease lease = leases.get(source);
    if (lease == null) {
      lease = loader.load(source, pass.insideFelix());
      leases.put(source, lease);
    }
    return lease.component();
  }
}

package io.mca4j.framework;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * One job to be done. A base bundle registers it as a service, and owns all state that must outlive
 * a swap.
 *
 * <p>A swap is: the new module's {@code init}, {@link #serve}, {@link #drain} of the old one, the
 * old module's {@code finish}. Threads: the selector calls one method at a time, but {@link
 * #details} and {@link #counters} may be called from any thread at any time.
 *
 * @param <M> the interface that its modules implement
 */
@ConsumerType
public interface Framework<M extends McaModule> {
  /** Returns the name, policy and needs. */
  FrameworkInfo info();

  /** Returns the module interface. The version of its package is the framework's API version. */
  Class<M> moduleType();

  /** Reads the base's parameters. It comes before any query; a second call is harmless. */
  void open(McaContext context);

  /**
   * Returns whether a priority that the user sets asks for a component, as the include list does.
   * If it would then serve but cannot, the selection fails instead of going on without it.
   *
   * @since 1.1
   */
  default boolean priorityIsBinding() {
    return false;
  }

  /** Returns a built-in module, which competes like a component but loses ties. */
  default Optional<Selected<M>> fallback() {
    return Optional.empty();
  }

  /**
   * Sends new work to these modules from now on. It is called for the first selection, even an
   * empty one, and then for each change.
   *
   * @param modules initialised modules, best first
   * @param forced a serving bundle is being stopped and cannot be kept, so this must not refuse
   * @throws McaException to refuse the change. The earlier list goes on serving, and the selector
   *     drains and finishes the modules that were new.
   */
  void serve(List<Selected<M>> modules, boolean forced);

  /**
   * Waits until nothing uses a module that is no longer served. After a timeout the selector asks
   * again from time to time, possibly with a zero timeout.
   *
   * @return empty once the framework has dropped the module, else what still holds it
   */
  Optional<String> drain(M module, Duration timeout);

  /**
   * Lets go of a module that did not drain but whose bundle is being stopped. What the application
   * still holds must stay valid.
   *
   * @return true if the selector is to call the module's {@code finish} now; false if the framework
   *     will, when the last use ends
   */
  default boolean abandon(M module) {
    return true;
  }

  /**
   * Returns whether the application's calls wait, inside the runtime, for the successor of a module
   * whose bundle was stopped. No other framework can change until it has come. Threads: any.
   *
   * @since 1.1
   */
  default boolean isSuspended() {
    return false;
  }

  /** Returns facts for {@code mca info}, such as whether hooks are active, in display order. */
  default Map<String, String> details() {
    return Map.of();
  }

  /** Returns the base's counters for {@code mca:stats}, in display order. */
  default Map<String, Long> counters() {
    return Map.of();
  }

  /** Stops all work and drops every module, without draining. The selector then finishes them. */
  void close();
}

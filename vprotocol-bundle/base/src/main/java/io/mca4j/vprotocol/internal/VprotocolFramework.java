package io.mca4j.vprotocol.internal;

import io.mca4j.framework.Framework;
import io.mca4j.framework.FrameworkInfo;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.McaException;
import io.mca4j.framework.Param;
import io.mca4j.framework.Parameters;
import io.mca4j.framework.Policy;
import io.mca4j.framework.Selected;
import io.mca4j.framework.admin.Selector;
import io.mca4j.oob.intercept.Interception;
import io.mca4j.vprotocol.Checkpoints;
import io.mca4j.vprotocol.LoggingProtocol;
import io.mca4j.vprotocol.Protocol;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/**
 * Installs the selected protocol as oob's interceptor, and holds a job to the logging that it
 * started with.
 */
@Component(
    immediate = true,
    service = {Framework.class, Checkpoints.class},
    // A selector that starts again gets a new instance, as a restarted rank does.
    reference = @Reference(name = "selector", service = Selector.class))
@Param(
    key = VprotocolFramework.WAIT,
    type = Param.Type.DURATION,
    byDefault = "30s",
    max = "3600s",
    live = true,
    level = 5,
    help =
        "How long messaging waits for a successor after the logging protocol's bundle was stopped."
            + " Then the rank fails.")
public final class VprotocolFramework implements Framework<Protocol>, Checkpoints {
  static final String WAIT = "vprotocol_base_replacement_timeout";
  private static final FrameworkInfo INFO =
      new FrameworkInfo(
          "vprotocol",
          "Wraps the messaging calls for fault tolerance",
          Policy.ONE,
          true,
          List.of("oob"));

  /** Oob registers it only once it is open, and this framework must be known before that. */
  private volatile @Nullable Interception interception;

  // Written by the selector's thread only.
  private @Nullable McaContext context;
  private boolean selected;
  private String loggedBy = "";
  private volatile boolean closed;
  private volatile int logVersion = 2;

  /**
   * Null unless the job is logged. It changes, and is called, only under {@link
   * Interception#exclusively}.
   */
  private volatile @Nullable LoggingProtocol logger;

  /** Takes oob's service. */
  @Reference(
      cardinality = ReferenceCardinality.OPTIONAL,
      policy = ReferencePolicy.DYNAMIC,
      unbind = "detach")
  public void attach(Interception service) {
    interception = service;
  }

  /** Keeps the service that oob withdraws, so that this framework can still close. */
  void detach(Interception service) {}

  @Override
  public FrameworkInfo info() {
    return INFO;
  }

  @Override
  public Class<Protocol> moduleType() {
    return Protocol.class;
  }

  /** Whoever asks for protection, in any way, must not run without it. */
  @Override
  public boolean priorityIsBinding() {
    return true;
  }

  @Override
  public void open(McaContext context) {
    if (closed && logged()) {
      throw new McaException(
          "This rank ended when a base bundle stopped. Stop and start the selector to have it rejoin.");
    }
    closed = false;
    this.context = context;
  }

  @Override
  public void serve(List<Selected<Protocol>> modules, boolean forced) {
    Selected<Protocol> next = modules.isEmpty() ? null : modules.getFirst();
    LoggingProtocol current = logger;
    if (current != null) {
      replace(current, next, forced);
    } else if (next == null || !(next.module() instanceof LoggingProtocol first)) {
      interception().intercept(next == null ? null : next.module());
    } else if (!selected) {
      interception().recoverFrom(first.begin(), first);
      logVersion = first.logVersion();
      install(first);
      loggedBy = next.name();
    } else if (forced) {
      interception().intercept(null);
      context().warn(tooLate(next.name()));
    } else {
      throw new McaException(tooLate(next.name()));
    }
    selected = true;
  }

  private static String tooLate(String name) {
    return "Logging cannot be turned on in a running job: the messages sent so far are in no log."
        + " Start the job with --mca vprotocol "
        + name
        + ".";
  }

  private void replace(LoggingProtocol current, @Nullable Selected<Protocol> next, boolean forced) {
    if (next == null ? current instanceof WaitingProtocol : current.equals(next.module())) {
      return;
    }
    try {
      if (next == null || !(next.module() instanceof LoggingProtocol successor)) {
        throw new McaException(
            "Logging cannot be turned off in a running job: the other ranks rely on this rank's log"
                + " to recover. "
                + loggedBy
                + " can only be replaced by a protocol that reads the same log.");
      }
      if (!successor.logFormat().equals(current.logFormat())) {
        throw new McaException(
            next.name()
                + " cannot take over the log of "
                + loggedBy
                + ": it reads the format "
                + successor.logFormat()
                + ", and the log has "
                + current.logFormat()
                + ".");
      }
      if (current instanceof WaitingProtocol waiting) {
        waiting.offer(successor);
        exclusively(() -> install(waiting.successor()));
      } else {
        exclusively(() -> upgrade(current, successor));
      }
      loggedBy = next.name();
    } catch (RuntimeException refusal) {
      if (!forced) {
        throw refusal;
      }
      waitForSuccessor(current);
    }
  }

  private void upgrade(LoggingProtocol current, LoggingProtocol successor) {
    byte[] state = current.handOver();
    try {
      successor.takeOver(state);
    } catch (RuntimeException | LinkageError e) {
      current.takeOver(state);
      throw new McaException(
          "The new protocol could not take over the log of " + loggedBy + ": " + e.getMessage(), e);
    }
    install(successor);
  }

  private void waitForSuccessor(LoggingProtocol current) {
    if (current instanceof WaitingProtocol) {
      return;
    }
    Parameters parameters = context().parameters();
    Duration timeout = parameters.duration(WAIT);
    String failure =
        "The bundle of vprotocol "
            + loggedBy
            + " was stopped, and no protocol took over its log within "
            + parameters.describe(WAIT)
            + ". A logged job never runs unprotected.";
    exclusively(
        () ->
            install(
                new WaitingProtocol(current.logFormat(), current.handOver(), timeout, failure)));
  }

  private void install(LoggingProtocol protocol) {
    interception().intercept(protocol);
    interception().replaceJournal(protocol);
    logger = protocol;
  }

  /** The swap in {@link #serve} is atomic, so no call is left in the old module. */
  @Override
  public Optional<String> drain(Protocol module, Duration timeout) {
    return Optional.empty();
  }

  @Override
  public boolean isSuspended() {
    return !closed && logger instanceof WaitingProtocol;
  }

  @Override
  public Map<String, String> details() {
    return Map.of("logging", logged() ? "on" : "off");
  }

  @Override
  public void close() {
    closed = true;
    LoggingProtocol current = logger;
    if (current == null) {
      if (selected) {
        interception().intercept(null);
      }
    } else if (current instanceof WaitingProtocol waiting) {
      waiting.giveUp();
    } else {
      exclusively(
          () ->
              install(
                  new WaitingProtocol(
                      current.logFormat(),
                      current.handOver(),
                      Duration.ZERO,
                      "The vprotocol framework has closed, and a logged job never runs"
                          + " unprotected.")));
    }
  }

  @Override
  public boolean logged() {
    return logger != null;
  }

  @Override
  public int logVersion() {
    return logVersion;
  }

  @Override
  public boolean restore(Consumer<MemorySegment> reader) {
    return logged() && interception().exclusively(() -> logger().restore(reader));
  }

  @Override
  public void save(List<MemorySegment> state) {
    if (logged()) {
      exclusively(() -> logger().checkpoint(interception().positions(), state));
    }
  }

  @Override
  public String saveJob(boolean stop) throws InterruptedException {
    if (!logged()) {
      throw new McaException(
          McaException.Kind.BAD_STATE,
          "Only a job that logs its messages can be saved. Start it with --mca vprotocol pessimist"
              + " --mca vprotocol_pessimist_save_dir FOLDER.");
    }
    while (true) {
      try {
        return interception().exclusively(() -> logger().saveJob(stop)).get();
      } catch (CancellationException handedOver) {
        context().trace(10, "the protocol was replaced during a save, so its successor saves");
      } catch (ExecutionException e) {
        Throwable cause = Objects.requireNonNull(e.getCause());
        throw new McaException(String.valueOf(cause.getMessage()), cause);
      }
    }
  }

  @Override
  public void discard() {
    if (logged()) {
      exclusively(() -> logger().discard());
    }
  }

  private void exclusively(Runnable action) {
    interception()
        .exclusively(
            () -> {
              action.run();
              return true;
            });
  }

  private Interception interception() {
    return Objects.requireNonNull(interception, "the oob framework is not open");
  }

  private LoggingProtocol logger() {
    return Objects.requireNonNull(logger);
  }

  private McaContext context() {
    return Objects.requireNonNull(context, "the framework is not open");
  }
}

package io.mca4j.selector.bundles;

import io.mca4j.framework.McaException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a component's code with a time limit. Each call has a thread of its own, so a thread-local
 * value that the code leaves behind cannot pin its class loader.
 */
public final class TimedCall {
  private static final long IMPATIENCE_NS = 300_000_000;

  private TimedCall() {}

  /** The call outlasted its limit. */
  public static final class Expired extends McaException {
    Expired(String message) {
      super(message);
    }
  }

  /** Work with no result. */
  public interface Action {
    void run() throws Exception;
  }

  private static final class Worker<T> extends Thread {
    final CompletableFuture<T> result = new CompletableFuture<>();
    private final Callable<T> work;
    private final @Nullable Consumer<T> undo;

    Worker(String what, Callable<T> work, @Nullable Consumer<T> undo) {
      super("mca4j-call " + what);
      this.work = work;
      this.undo = undo;
      setDaemon(true);
    }

    @Override
    public void run() {
      try {
        T value = work.call();
        if (!result.complete(value) && undo != null) {
          undo.accept(value);
        }
      } catch (Throwable e) {
        result.completeExceptionally(e);
      }
    }
  }

  /** Returns whether the selector itself caused what the current thread is doing. */
  public static boolean isWorker() {
    return Thread.currentThread() instanceof Worker;
  }

  /** Like {@link #call}, for work with no result. */
  public static void run(String what, Duration limit, Action action) {
    call(
        what,
        limit,
        () -> {
          action.run();
          return true;
        },
        null);
  }

  /**
   * Returns what {@code work} returns. Past the limit its thread is interrupted and left behind.
   *
   * @param undo gets a result that came too late
   * @throws McaException with the cause in plain words, if the work threw or took too long
   */
  public static <T> T call(
      String what, Duration limit, Callable<T> work, @Nullable Consumer<T> undo) {
    return call(what, limit, work, undo, () -> null);
  }

  /**
   * Now and then {@code impatience} may give a failure that ends the wait. The work then goes on
   * unobserved.
   */
  static <T> T call(
      String what,
      Duration limit,
      Callable<T> work,
      @Nullable Consumer<T> undo,
      Supplier<@Nullable McaException> impatience) {
    Worker<T> worker = new Worker<>(what, work, undo);
    worker.start();
    long end = System.nanoTime() + limit.toNanos();
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return worker.result.get(
              Math.min(end - System.nanoTime(), IMPATIENCE_NS), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          // Giving up here would leave a swap half done.
          interrupted = true;
        } catch (TimeoutException e) {
          McaException early = impatience.get();
          if (early != null) {
            worker.result.completeExceptionally(early);
          } else if (end - System.nanoTime() <= 0
              && worker.result.completeExceptionally(
                  new Expired(
                      "%s did not return within %s ms (mca_start_timeout)"
                          .formatted(what, limit.toMillis())))) {
            worker.interrupt();
          }
        } catch (ExecutionException e) {
          throw plain(Objects.requireNonNull(e.getCause()));
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Returns a failure as one whose message is fit to show. */
  public static McaException plain(Throwable failure) {
    return failure instanceof McaException known
        ? known
        : new McaException(describe(failure), failure);
  }

  /** Returns a failure as one line, with its root cause. */
  public static String describe(Throwable failure) {
    if (failure instanceof McaException && failure.getMessage() != null) {
      return failure.getMessage();
    }
    Throwable root = failure;
    for (int depth = 0; root.getCause() != null && depth < 16; depth++) {
      root = root.getCause();
    }
    String text = failure.toString();
    return Requirements.withMissingImport(
        text.contains(root.toString()) ? text : text + ", caused by " + root);
  }
}

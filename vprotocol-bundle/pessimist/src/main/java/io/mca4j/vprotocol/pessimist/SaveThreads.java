package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.intercept.Interception;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A thread for each kind of waiting, so that a hung file system delays no deadline. */
final class SaveThreads implements Scheduler {
  private final Interception interception;
  private final ScheduledExecutorService timer = executor("mca-save-timer");
  private final ScheduledExecutorService background = executor("mca-save");
  private final ScheduledExecutorService repeater = executor("mca-save-lease");

  SaveThreads(Interception interception) {
    this.interception = interception;
  }

  private static ScheduledExecutorService executor(String name) {
    return new ScheduledThreadPoolExecutor(
        1,
        Thread.ofPlatform().daemon().name(name).factory(),
        new ThreadPoolExecutor.DiscardPolicy());
  }

  @Override
  public long nowNs() {
    return System.nanoTime();
  }

  @Override
  public void after(Duration delay, Runnable action) {
    Runnable exclusive =
        () ->
            interception.exclusively(
                () -> {
                  if (!timer.isShutdown()) {
                    action.run();
                  }
                  return true;
                });
    var _ = timer.schedule(exclusive, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public void inBackground(Runnable work) {
    background.execute(work);
  }

  @Override
  public void every(Duration period, Runnable work) {
    var _ = repeater.scheduleWithFixedDelay(work, 0, period.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public boolean runAndWait(Runnable work, Duration timeout) {
    return CompletableFuture.runAsync(work, background)
        .thenApply(_ -> true)
        .completeOnTimeout(false, timeout.toNanos(), TimeUnit.NANOSECONDS)
        .join();
  }

  @Override
  public void close() {
    List.of(timer, background, repeater).forEach(ScheduledExecutorService::shutdownNow);
  }
}

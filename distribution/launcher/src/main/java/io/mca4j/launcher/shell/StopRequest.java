package io.mca4j.launcher.shell;

import io.mca4j.shell.wire.Reply;
import io.mca4j.shell.wire.Request;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A launcher's request to one of its ranks to save the job and stop it. If every supervisor makes
 * one, they share a save. Threads: any.
 */
public final class StopRequest implements Runnable {
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

  private final Targets targets;
  private final Consumer<String> say;
  private final AtomicBoolean underWay = new AtomicBoolean();

  public StopRequest(int rank, Path shellSocket, BooleanSupplier running, Consumer<String> say) {
    targets = new Targets(List.of(rank), Map.of(rank, shellSocket), running);
    this.say = say;
  }

  @Override
  public void run() {
    if (underWay.getAndSet(true)) {
      return;
    }
    try {
      while (targets.running().getAsBoolean() && !tryToAsk()) {
        Thread.sleep(RETRY_PAUSE);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } finally {
      underWay.set(false);
    }
  }

  /** Returns false for a rank that gives no answer, because it starts or was killed meanwhile. */
  private boolean tryToAsk() throws InterruptedException {
    var request = new Request(Request.Kind.RUN, "", "/", "mca:save --stop", targets.ranks());
    Reply reply = Exchange.run(targets, request, Exchange.GREETING_DEADLINE).getFirst();
    if (reply.err().startsWith("Not reached") || reply.err().startsWith("No answer")) {
      return false;
    }
    if (!reply.ok() && reply.rank() == 0) {
      say.accept("the signal did not stop the job: " + reply.err().strip());
    }
    return true;
  }
}

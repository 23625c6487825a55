package io.mca4j.launcher.supervise;

import io.mca4j.framework.McaException;
import io.mca4j.launcher.control.Message;
import io.mca4j.oob.Oob;
import io.mca4j.oob.Status;
import io.mca4j.shell.wire.Codec;
import io.mca4j.wireup.Identity;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * The rendezvous of a job that has one supervisor for each rank. Every call travels to rank 0's
 * supervisor, which holds the state. Supervisors outlive their ranks, so any number of those may be
 * down.
 */
public final class RemoteRendezvous implements Rendezvous {
  private static final int COORDINATOR = 0;
  private static final int REQUEST_TAG = 0;
  private static final int ANSWER_TAG = 1;

  private final Oob oob;
  private final Identity self;
  private final ExecutorService sender =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().daemon().name("mca-rendezvous-out").factory());
  private volatile @Nullable Ranks ranks;

  /** Whether the present incarnation waits to be released. */
  private volatile boolean left;

  /** One thread sends through {@code oob} while another receives. */
  public RemoteRendezvous(Oob oob, Identity self) {
    this.oob = oob;
    this.self = self;
  }

  @Override
  public void open(Ranks local) {
    ranks = local;
    Thread.ofPlatform()
        .daemon()
        .name("mca-rendezvous-in")
        .start(() -> guarded(() -> listen(local)));
  }

  @Override
  public void accept(Message request) {
    if (request instanceof Message.Leave || request instanceof Message.Restart) {
      left = request instanceof Message.Leave;
    }
    send(COORDINATOR, REQUEST_TAG, request);
  }

  /** Waits until everything has been sent. No call may follow. */
  public void flush() {
    sender.close();
  }

  private void listen(Ranks local) throws IOException {
    LocalRendezvous state = new LocalRendezvous(self.size());
    state.open(new Everyone());
    var status = new Status();
    Message message;
    do {
      oob.probe(Oob.ANY_SOURCE, Oob.ANY_TAG, status);
      byte[] bytes = new byte[(int) status.bytes()];
      oob.receive(MemorySegment.ofArray(bytes), status.source(), status.tag(), status);
      message = Codec.read(new ByteArrayInputStream(bytes), Message.class, bytes.length);
      if (status.tag() == REQUEST_TAG) {
        state.accept(message);
      } else {
        local.deliver(message);
      }
    } while (message != Message.Event.RELEASED);
    if (!left) {
      // The rank was killed after it had left, and the news of that came too late. Its work is
      // done.
      local.abort(0, "");
    }
  }

  private void send(int to, int tag, Message message) {
    sender.execute(
        () -> guarded(() -> oob.send(MemorySegment.ofArray(Codec.encode(message)), to, tag)));
  }

  private interface Messaging {
    void run() throws IOException;
  }

  private void guarded(Messaging messaging) {
    try {
      messaging.run();
    } catch (McaException | IOException failure) {
      Objects.requireNonNull(ranks)
          .abort(
              1,
              "the supervisor of rank %s has lost another: %s"
                  .formatted(self.rank(), failure.getMessage()));
    }
  }

  /** The coordinator's answers. */
  private final class Everyone implements Ranks {
    @Override
    public void deliver(Message answer) {
      if (answer instanceof Message.Cards cards) {
        send(cards.rank(), ANSWER_TAG, answer);
        return;
      }
      // The coordinator comes last: once it is released it queues nothing more.
      for (int to = self.size() - 1; to >= COORDINATOR; to--) {
        send(to, ANSWER_TAG, answer);
      }
    }

    @Override
    public void abort(int status, String message) {
      Objects.requireNonNull(ranks).abort(status, message);
    }
  }
}

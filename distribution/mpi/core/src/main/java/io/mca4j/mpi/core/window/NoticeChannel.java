package io.mca4j.mpi.core.window;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import io.mca4j.oob.Notices;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;

/**
 * Carries packets and replies for all of this rank's windows, in order, although notices may
 * overtake each other. Ranks are the job's.
 *
 * <pre>
 * 0          4                  8                     12
 * | sequence | window, or REPLY | sequence replied to | packet or reply
 * </pre>
 *
 * <p>Threads: any. The links are only touched under oob's exclusion: in the handler, and in the
 * condition of a wait.
 */
final class NoticeChannel {
  static final int HEADER_BYTES = 12;

  private static final String TOPIC = "mpi.window";
  private static final int REPLY = -1;

  /** For each peer. Packets and replies together then fill an eighth of oob's queue at most. */
  private static final int MAX_UNANSWERED = Notices.MAX_QUEUED / 16;

  private static final int RETRY_PAUSE_MS = 10;
  private static final int MAX_RETRIES = 60_000;

  private static @Nullable NoticeChannel current;

  private final Notices notices;
  private final Map<Integer, Exposure> windows = new ConcurrentHashMap<>();
  private final Map<Integer, Link> links = new HashMap<>();

  /** Sequence numbers are only compared for equality, so they may wrap. */
  private static final class Link {
    final Map<Integer, Packet> unanswered = new HashMap<>();
    final Map<Integer, MemorySegment> early = new HashMap<>();
    int nextOut;
    int nextIn;
  }

  NoticeChannel(Notices notices) {
    this.notices = notices;
    notices.listen(TOPIC, this::onNotice);
  }

  /** Returns this rank's channel. A program with no window never looks for the service. */
  static synchronized NoticeChannel current() {
    if (current == null) {
      BundleContext oob = FrameworkUtil.getBundle(Notices.class).getBundleContext();
      current = new NoticeChannel(oob.getService(oob.getServiceReference(Notices.class)));
    }
    return current;
  }

  void expose(int window, Exposure exposure) {
    windows.put(window, exposure);
  }

  void withdraw(int window) {
    windows.remove(window);
  }

  /** Drives progress until {@code done}, which is not asked again once it has said yes. */
  void await(int rank, BooleanSupplier done) {
    boolean[] met = {false};
    notices.await(rank, () -> met[0] = met[0] || done.getAsBoolean());
  }

  /** Waits for room, but not for the reply. {@code window} is the target's number for it. */
  void send(int rank, int window, Packet packet) {
    byte[] notice = frame(window, 0, packet.bytes());
    await(rank, () -> trySend(rank, notice, packet));
  }

  private boolean trySend(int rank, byte[] notice, Packet packet) {
    Link link = link(rank);
    if (link.unanswered.size() >= MAX_UNANSWERED) {
      return false;
    }
    // Noted first, because a notice to this rank itself is answered inside trySend.
    int sequence = number(link, notice);
    link.unanswered.put(sequence, packet);
    if (notices.trySend(rank, TOPIC, notice)) {
      return true;
    }
    link.unanswered.remove(sequence);
    link.nextOut--;
    return false;
  }

  private void onNotice(int source, byte[] bytes) {
    Link link = link(source);
    MemorySegment arrived = MemorySegment.ofArray(bytes);
    link.early.put(arrived.get(JAVA_INT_UNALIGNED, 0), arrived);
    MemorySegment notice;
    while ((notice = link.early.remove(link.nextIn)) != null) {
      int sequence = link.nextIn++;
      int window = notice.get(JAVA_INT_UNALIGNED, 4);
      MemorySegment body = notice.asSlice(HEADER_BYTES);
      if (window != REPLY) {
        // A window that was freed has no memory, so that the origin gets an error.
        Exposure exposure = windows.get(window);
        (exposure != null ? exposure : new Exposure(0))
            .serve(body, reply -> reply(source, sequence, reply));
      } else {
        Objects.requireNonNull(link.unanswered.remove(notice.get(JAVA_INT_UNALIGNED, 8)))
            .onReply(body);
      }
    }
  }

  private void reply(int rank, int sequence, MemorySegment reply) {
    byte[] notice = frame(REPLY, sequence, reply);
    number(link(rank), notice);
    deliver(rank, notice, MAX_RETRIES);
  }

  /** A handler must not wait, so if other notices have filled the queue, a timer tries again. */
  private void deliver(int rank, byte[] notice, int retries) {
    if (!notices.trySend(rank, TOPIC, notice) && retries > 0) {
      CompletableFuture.delayedExecutor(RETRY_PAUSE_MS, TimeUnit.MILLISECONDS)
          .execute(() -> deliver(rank, notice, retries - 1));
    }
  }

  private Link link(int rank) {
    return links.computeIfAbsent(rank, _ -> new Link());
  }

  private static int number(Link link, byte[] notice) {
    MemorySegment.ofArray(notice).set(JAVA_INT_UNALIGNED, 0, link.nextOut);
    return link.nextOut++;
  }

  private static byte[] frame(int window, int repliedTo, MemorySegment body) {
    byte[] bytes = new byte[HEADER_BYTES + (int) body.byteSize()];
    MemorySegment notice = MemorySegment.ofArray(bytes);
    notice.set(JAVA_INT_UNALIGNED, 4, window);
    notice.set(JAVA_INT_UNALIGNED, 8, repliedTo);
    notice.asSlice(HEADER_BYTES).copyFrom(body);
    return bytes;
  }
}

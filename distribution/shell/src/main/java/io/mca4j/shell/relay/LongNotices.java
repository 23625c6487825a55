package io.mca4j.shell.relay;

import io.mca4j.oob.Notices;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Carries messages of any length up to {@link #MAX_MESSAGE_BYTES} as notices. Each piece has its
 * offset, since a transport swap may reorder them, and is acknowledged, so that a large jar never
 * fills the queue that the rest of the runtime shares. Threads: any.
 *
 * <pre>
 * 0 version | 1 kind | 2 message id (long) | 10 total length (int) | 14 offset (int) | 18 bytes
 * </pre>
 */
final class LongNotices implements AutoCloseable {
  static final int MAX_MESSAGE_BYTES = Relay.MAX_FILE_BYTES + 1024;
  static final String TOPIC = "mca4j.shell";
  static final int WINDOW = 64;

  private static final int MAX_ARRIVING_BYTES = 2 * MAX_MESSAGE_BYTES;
  private static final int HEADER_BYTES = 18;
  private static final int PIECE_BYTES = Notices.MAX_BYTES - HEADER_BYTES;
  private static final byte VERSION = 1;
  private static final byte PIECE = 0;
  private static final byte TAKEN = 1;
  private static final byte REFUSED = 2;

  /** A full queue empties sooner than this; one that stays shut belongs to a failed peer. */
  private static final Duration QUEUE_PATIENCE = Duration.ofSeconds(2);

  private static final Duration GREETING_INTERVAL = Duration.ofMillis(250);

  private record Key(int source, long id) {}

  private static final class Arrival {
    final byte[] bytes;
    int missing;
    long lastNanos;

    Arrival(int length) {
      bytes = new byte[length];
      missing = length;
    }
  }

  private static final class Outgoing {
    final Semaphore room = new Semaphore(WINDOW);
    volatile boolean refused;
  }

  private final Notices notices;
  private final Notices.Handler receiver;
  private final Duration patience;

  /** Starts from the clock, so that a restarted rank does not reuse an id. */
  private final AtomicLong ids = new AtomicLong(System.nanoTime());

  private final Map<Long, Outgoing> outgoing = new ConcurrentHashMap<>();

  /** Guarded by itself. */
  private final Map<Key, Arrival> arrivals = new HashMap<>();

  /**
   * Makes one that takes nothing until {@link #open}.
   *
   * @param receiver takes whole messages, before their sender learns that they arrived; it must not
   *     block
   * @param patience how long a transfer may make no progress
   */
  LongNotices(Notices notices, Notices.Handler receiver, Duration patience) {
    this.notices = notices;
    this.receiver = receiver;
    this.patience = patience;
  }

  void open() {
    notices.listen(TOPIC, this::onNotice);
  }

  @Override
  public void close() {
    notices.listen(TOPIC, null);
  }

  long nextId() {
    return ids.incrementAndGet();
  }

  /**
   * Returns once the rank answers. Notices to a rank that is restarting are lost, so this repeats a
   * message of one byte, which the receiver must ignore.
   */
  void awaitRank(int rank) throws IOException, InterruptedException {
    long id = nextId();
    var sending = new Outgoing();
    sending.room.drainPermits();
    outgoing.put(id, sending);
    try {
      long start = System.nanoTime();
      do {
        if (System.nanoTime() - start > patience.toNanos()) {
          throw silent(rank);
        }
        enqueue(rank, header(PIECE, id, 1, 0, 1).array());
      } while (!sending.room.tryAcquire(GREETING_INTERVAL.toNanos(), TimeUnit.NANOSECONDS));
    } finally {
      outgoing.remove(id);
    }
  }

  private IOException silent(int rank) {
    return new IOException("rank " + rank + " has not answered for " + patience.toSeconds() + " s");
  }

  /** Returns once the rank has the whole message, which must not be empty. */
  void send(int rank, byte[] message) throws IOException, InterruptedException {
    long id = nextId();
    var sending = new Outgoing();
    outgoing.put(id, sending);
    try {
      for (int offset = 0; offset < message.length; offset += PIECE_BYTES) {
        awaitRoom(rank, sending, 1);
        int length = Math.min(PIECE_BYTES, message.length - offset);
        enqueue(
            rank,
            header(PIECE, id, message.length, offset, length).put(message, offset, length).array());
      }
      awaitRoom(rank, sending, WINDOW);
    } finally {
      outgoing.remove(id);
    }
  }

  private void awaitRoom(int rank, Outgoing sending, int pieces)
      throws IOException, InterruptedException {
    if (!sending.room.tryAcquire(pieces, patience.toNanos(), TimeUnit.NANOSECONDS)) {
      throw silent(rank);
    }
    if (sending.refused) {
      throw new IOException(
          "rank "
              + rank
              + " refused the message: it is taking too much at once, or runs another release");
    }
  }

  private void enqueue(int rank, byte[] notice) throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (!notices.trySend(rank, TOPIC, notice)) {
      if (System.nanoTime() - start > QUEUE_PATIENCE.toNanos()) {
        throw new IOException("rank " + rank + " has failed or takes no messages");
      }
      Thread.sleep(10);
    }
  }

  private void onNotice(int source, byte[] notice) {
    if (notice.length < HEADER_BYTES) {
      return;
    }
    ByteBuffer in = ByteBuffer.wrap(notice);
    boolean known = in.get() == VERSION;
    byte kind = in.get();
    long id = in.getLong();
    if (kind == PIECE) {
      boolean taken = known && take(new Key(source, id), in.getInt(), in.getInt(), in);
      // If this answer cannot be queued, the sender's deadline reports it.
      boolean _ =
          notices.trySend(source, TOPIC, header(taken ? TAKEN : REFUSED, id, 0, 0, 0).array());
      return;
    }
    Outgoing sending = outgoing.get(id);
    if (sending != null) {
      if (kind != TAKEN) {
        sending.refused = true;
      }
      sending.room.release();
    }
  }

  private boolean take(Key key, int total, int offset, ByteBuffer piece) {
    int length = piece.remaining();
    if (total <= 0 || total > MAX_MESSAGE_BYTES || offset < 0 || offset > total - length) {
      return false;
    }
    Arrival arrival;
    synchronized (arrivals) {
      long now = System.nanoTime();
      arrival = arrivals.get(key);
      if (arrival == null) {
        arrivals.values().removeIf(stale -> now - stale.lastNanos > patience.toNanos());
        if (arrivals.values().stream().mapToLong(other -> other.bytes.length).sum() + total
            > MAX_ARRIVING_BYTES) {
          return false;
        }
        try {
          arrival = new Arrival(total);
        } catch (OutOfMemoryError e) {
          // This may be the application's thread, which must not pay for a shell command.
          return false;
        }
        arrivals.put(key, arrival);
      }
      if (arrival.bytes.length != total) {
        return false;
      }
      piece.get(arrival.bytes, offset, length);
      arrival.lastNanos = now;
      arrival.missing -= length;
      if (arrival.missing > 0) {
        return true;
      }
      arrivals.remove(key);
    }
    receiver.onNotice(key.source, arrival.bytes);
    return true;
  }

  private static ByteBuffer header(byte kind, long id, int total, int offset, int room) {
    return ByteBuffer.allocate(HEADER_BYTES + room)
        .put(VERSION)
        .put(kind)
        .putLong(id)
        .putInt(total)
        .putInt(offset);
  }
}

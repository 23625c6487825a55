package io.mca4j.oob.testing;

import io.mca4j.oob.transport.FrameSink;
import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.LinkEvents;
import io.mca4j.oob.transport.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Transports that pass frames through short queues in one JVM. With a seed, each link lags at
 * random.
 */
final class MemoryNetwork {
  private static final int QUEUE_FRAMES = 8;

  private final @Nullable SplittableRandom random;
  private final Map<URI, Port> ports = new LinkedHashMap<>();
  private int opened;

  private record Packet(long word0, long word1, MemorySegment payload, boolean lent) {
    Packet copy() {
      return lent
          ? new Packet(
              word0, word1, MemorySegment.ofArray(payload.toArray(ValueLayout.JAVA_BYTE)), false)
          : this;
    }
  }

  MemoryNetwork(@Nullable SplittableRandom random) {
    this.random = random;
  }

  synchronized Transport open(String name, int rank) {
    Port port = new Port(URI.create(name + ":" + opened++), rank);
    ports.put(port.contact, port);
    return port;
  }

  private boolean chance() {
    return random == null || random.nextBoolean();
  }

  /** Takes a rank off the network without a goodbye. */
  synchronized void cut(int rank) {
    for (Port port : List.copyOf(ports.values())) {
      if (port.rank == rank) {
        ports.remove(port.contact);
        for (End end : port.ends) {
          end.closed = true;
          end.far.broken = chance();
          while (!end.far.queue.isEmpty() && chance()) {
            end.far.queue.removeLast();
          }
          end.far.port.wakeup();
        }
      }
    }
  }

  /** Breaks both ends of a rank's links, while it goes on listening. */
  synchronized void breakLinks(int rank) {
    for (Port port : ports.values()) {
      if (port.rank == rank) {
        for (End end : port.ends) {
          end.broken = true;
          end.far.broken = true;
          end.far.port.wakeup();
        }
        port.wakeup();
      }
    }
  }

  private final class Port implements Transport {
    final URI contact;
    final int rank;
    final List<End> ends = new CopyOnWriteArrayList<>();
    final Semaphore news = new Semaphore(0);

    Port(URI contact, int rank) {
      this.contact = contact;
      this.rank = rank;
    }

    @Override
    public URI contact() {
      return contact;
    }

    @Override
    public Optional<String> whyUnreachable(URI far) {
      return Optional.empty();
    }

    @Override
    public Link connect(int peer, URI far) throws IOException {
      synchronized (MemoryNetwork.this) {
        Port other = ports.get(far);
        if (other == null || !ports.containsKey(contact)) {
          throw new IOException("nobody listens at " + far);
        }
        End near = new End(this);
        near.far = new End(other);
        near.far.far = near;
        ends.add(near);
        other.ends.add(near.far);
        other.wakeup();
        return near;
      }
    }

    @Override
    public int poll(LinkEvents events) {
      int work = 0;
      for (End end : ends) {
        work += end.poll(events);
      }
      return work;
    }

    @Override
    public boolean arm() {
      synchronized (MemoryNetwork.this) {
        return ends.stream()
            .noneMatch(end -> end.sink == null || end.broken || !end.queue.isEmpty());
      }
    }

    @Override
    public void await() {
      news.acquireUninterruptibly();
      news.drainPermits();
    }

    @Override
    public void wakeup() {
      news.release();
    }

    @Override
    public void finish() {
      synchronized (MemoryNetwork.this) {
        ports.remove(contact);
        ends.forEach(End::close);
      }
    }
  }

  private final class End implements Link {
    final Port port;
    final ArrayDeque<Packet> queue = new ArrayDeque<>();
    End far;
    @Nullable FrameSink sink;
    volatile boolean closed;
    boolean broken;

    End(Port port) {
      this.port = port;
    }

    int poll(LinkEvents events) {
      if (closed || !chance()) {
        return 0;
      }
      if (sink == null) {
        sink = events.onOpen(this, far.port.rank);
        return 1;
      }
      Packet packet;
      synchronized (MemoryNetwork.this) {
        packet = queue.isEmpty() ? null : queue.remove().copy();
        if (packet == null && !broken) {
          return 0;
        }
        if (queue.size() == QUEUE_FRAMES - 1) {
          far.port.wakeup();
        }
      }
      if (packet == null) {
        events.onFailure(this, "the other end has closed");
        return 1;
      }
      int length = (int) packet.payload.byteSize();
      MemorySegment target = chance() ? sink.target(packet.word0, packet.word1, length) : null;
      if (target == null) {
        sink.onFrame(packet.word0, packet.word1, packet.payload, 0, length);
      } else {
        target.asSlice(sink.targetOffset(packet.word0, packet.word1)).copyFrom(packet.payload);
        sink.onFilled(packet.word0, packet.word1, length);
      }
      return 1;
    }

    @Override
    public int maxPayloadBytes() {
      return MIN_PAYLOAD_BYTES;
    }

    @Override
    public int eagerBytes() {
      return 1024;
    }

    @Override
    public boolean trySend(
        long word0, long word1, MemorySegment payload, long offset, int length, boolean more) {
      return add(new Packet(word0, word1, payload.asSlice(offset, length), true).copy());
    }

    @Override
    public boolean tryLend(long word0, long word1, MemorySegment payload, long offset, int length) {
      return add(new Packet(word0, word1, payload.asSlice(offset, length), true));
    }

    @Override
    public boolean isLent(long word0) {
      synchronized (MemoryNetwork.this) {
        return far.queue.stream().anyMatch(packet -> packet.lent && packet.word0 == word0);
      }
    }

    @Override
    public void reclaim() {
      synchronized (MemoryNetwork.this) {
        for (int left = far.queue.size(); left > 0; left--) {
          far.queue.add(far.queue.remove().copy());
        }
      }
    }

    private boolean add(Packet packet) {
      synchronized (MemoryNetwork.this) {
        if (closed || broken || far.queue.size() == QUEUE_FRAMES) {
          return false;
        }
        far.queue.add(packet);
        far.port.wakeup();
        return true;
      }
    }

    @Override
    public void close() {
      synchronized (MemoryNetwork.this) {
        port.ends.remove(this);
        if (!closed) {
          reclaim();
          closed = true;
          far.broken = true;
          far.port.wakeup();
        }
      }
    }
  }
}

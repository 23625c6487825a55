package io.mca4j.shell.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.oob.Notices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Notices between ranks in one JVM, delivered in a seeded random order as a swap may do. */
final class Network implements AutoCloseable {
  @SuppressWarnings("ArrayRecordComponent") // Notices are never compared.
  private record Notice(int source, int destination, byte[] bytes) {}

  final Set<Integer> failed = ConcurrentHashMap.newKeySet();
  final AtomicInteger mostQueued = new AtomicInteger();
  final CompletableFuture<Boolean> oneWasLost = new CompletableFuture<>();
  private final Map<Integer, Notices.Handler> handlers = new ConcurrentHashMap<>();
  private final List<Notice> queued = new ArrayList<>();
  private final SplittableRandom random = new SplittableRandom(7);
  private final Thread progress = Thread.ofPlatform().daemon().unstarted(this::deliver);

  static Network start() {
    var network = new Network();
    network.progress.start();
    return network;
  }

  Notices rank(int self) {
    return new Notices() {
      @Override
      public void await(int rank, BooleanSupplier done) {
        throw new UnsupportedOperationException("the relay never waits for a notice");
      }

      @Override
      public boolean trySend(int rank, String topic, byte[] bytes) {
        assertThat(bytes.length).isLessThanOrEqualTo(MAX_BYTES);
        if (failed.contains(rank)) {
          return false;
        }
        synchronized (queued) {
          queued.add(new Notice(self, rank, bytes.clone()));
          mostQueued.accumulateAndGet(queued.size(), Math::max);
          queued.notifyAll();
        }
        return true;
      }

      @Override
      public void listen(String topic, Handler handler) {
        handlers.compute(self, (_, _) -> handler);
      }
    };
  }

  private void deliver() {
    while (true) {
      Notice notice;
      synchronized (queued) {
        try {
          while (queued.isEmpty()) {
            queued.wait();
          }
        } catch (InterruptedException e) {
          return;
        }
        notice = queued.remove(random.nextInt(queued.size()));
      }
      handlers
          .getOrDefault(notice.destination, (_, _) -> oneWasLost.complete(true))
          .onNotice(notice.source, notice.bytes);
    }
  }

  @Override
  public void close() {
    progress.interrupt();
  }
}

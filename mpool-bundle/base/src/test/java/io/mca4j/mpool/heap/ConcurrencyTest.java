package io.mca4j.mpool.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.mpool.Block;
import io.mca4j.mpool.Pools;
import io.mca4j.mpool.Usage;
import io.mca4j.mpool.spi.Pool;
import io.mca4j.mpool.testing.PlainPool;
import io.mca4j.mpool.testing.Stamped;
import io.mca4j.mpool.testing.TestPools;
import io.mca4j.posix.ProcessFence;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ConcurrencyTest {
  private final TestPools frameworks = new TestPools(TestPools.defaults());
  private final Pools pools = frameworks.pools();
  private Pool pool = new PlainPool(frameworks.memory());

  @BeforeEach
  void start() {
    frameworks.serve("plain", pool);
    // Without the fence no cache is biased, and the path with no lock would go untested.
    await().until(ProcessFence::isReady);
  }

  @AfterEach
  void nothingIsLeft() {
    frameworks.close();
    assertThat(frameworks.context().warnings()).isEmpty();
    assertThat(pools.usage()).isEqualTo(new Usage(0, 0));
  }

  @Test
  void blocksSurviveTrimsAndSwapsWhileThreadsExchangeThem() throws Exception {
    exchange(150_000);
  }

  @Test
  @Tag("soak")
  void blocksSurviveALongExchange() throws Exception {
    exchange(10_000_000);
  }

  @Test
  void closeByOwnerAndAnotherThreadAtOnceFreesOnce() throws Exception {
    AtomicReference<Block> contested = new AtomicReference<>(pools.allocate(64));
    contested.get().close();
    AtomicBoolean done = new AtomicBoolean();
    Thread rival =
        Thread.ofPlatform()
            .start(
                () -> {
                  while (!done.get()) {
                    contested.get().close();
                  }
                });
    try {
      for (int i = 0; i < 500_000; i++) {
        Block block = pools.allocate(64);
        contested.set(block);
        block.close();
        try (Block first = pools.allocate(64);
            Block second = pools.allocate(64)) {
          assertThat(first.segment().address() != second.segment().address()).isTrue();
        }
      }
    } finally {
      done.set(true);
      rival.join();
    }
  }

  @Test
  void memoryLeftWithAnIdleThreadIsReusedAndTrimmed() throws Exception {
    try (ExecutorService idle = Executors.newSingleThreadExecutor()) {
      List<Block> blocks =
          idle.submit(() -> Stream.generate(() -> pools.allocate(64 << 10)).limit(512).toList())
              .get();
      blocks.forEach(Block::close);
      Stream.generate(() -> pools.allocate(32 << 10)).limit(1024).toList().forEach(Block::close);
      assertThat(frameworks.mpoolFramework().counters()).containsEntry("slabs_mapped", 4L);
      idle.submit(
              () -> {
                for (int i = 0; i < 1000; i++) {
                  pools.allocate(64).close();
                }
              })
          .get();
      pools.trim();
      assertThat(pools.usage()).isEqualTo(new Usage(0, 0));
    }
  }

  @Test
  void slabIsNotUnmappedUnderABlockedRead() throws Exception {
    Pipe pipe = Pipe.open();
    Block block = pools.allocate(32 << 20);
    ByteBuffer buffer = block.segment().asByteBuffer();
    try (ExecutorService reader = Executors.newSingleThreadExecutor();
        Pipe.SinkChannel sink = pipe.sink()) {
      Thread thread = reader.submit(Thread::currentThread).get();
      Future<Integer> read = reader.submit(() -> pipe.source().read(buffer));
      await().until(() -> thread.getStackTrace()[0].getMethodName().equals("read0"));
      block.close();
      assertThat(pools.usage()).isEqualTo(new Usage(0, 32 << 20));
      sink.write(ByteBuffer.allocate(1));
      assertThat(read.get()).isOne();
    }
    pipe.source().close();
    pools.trim();
    assertThat(pools.usage().reservedBytes()).isZero();
  }

  private void exchange(int steps) throws Exception {
    AtomicReferenceArray<Stamped> table = new AtomicReferenceArray<>(64);
    List<CompletableFuture<Void>> workers = new ArrayList<>();
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(seed);
      Thread.Builder threads = seed == 0 ? Thread.ofVirtual() : Thread.ofPlatform();
      workers.add(CompletableFuture.runAsync(() -> work(table, random, steps), threads::start));
    }
    CompletableFuture<Void> all =
        CompletableFuture.allOf(workers.toArray(new CompletableFuture<?>[0]));
    for (int round = 0; !all.isDone(); round++) {
      LockSupport.parkNanos(500_000);
      if (round % 8 == 0) {
        Pool old = pool;
        pool = new PlainPool(frameworks.memory());
        frameworks.serve("plain", pool);
        if (frameworks.mpoolFramework().drain(old, Duration.ZERO).isPresent()) {
          frameworks.mpoolFramework().abandon(old);
        }
        frameworks.finish(old);
      } else {
        pools.trim();
      }
    }
    all.get();
    IntStream.range(0, table.length())
        .mapToObj(table::get)
        .filter(Objects::nonNull)
        .forEach(Stamped::checkAndClose);
  }

  private void work(AtomicReferenceArray<Stamped> table, Random random, int steps) {
    for (int step = 0; step < steps; step++) {
      Stamped stamped = Stamped.fill(pools.allocate(1L << random.nextInt(12)), random.nextInt());
      if (random.nextInt(4) == 0) {
        Stamped hold = new Stamped(pools.retain(stamped.block().segment()), stamped.pattern());
        stamped.checkAndClose();
        stamped = hold;
      }
      Stamped mine =
          random.nextBoolean() ? stamped : table.getAndSet(random.nextInt(table.length()), stamped);
      if (mine != null) {
        mine.checkAndClose();
      }
    }
  }
}

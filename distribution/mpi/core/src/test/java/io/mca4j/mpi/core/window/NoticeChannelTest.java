package io.mca4j.mpi.core.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.mpi.core.MpiOp;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.oob.Notices;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class NoticeChannelTest {
  private static final int WINDOW = 5;

  private final Random random = new Random(15);
  private final List<Runnable> inFlight = new ArrayList<>();
  private final Notices.Handler[] handlers = new Notices.Handler[2];
  private int mostInFlight;

  /** Delivers in any order. Rank 0's queue is full at times. */
  private final class Shuffling implements Notices {
    private final int rank;

    Shuffling(int rank) {
      this.rank = rank;
    }

    @Override
    public boolean trySend(int to, String topic, byte[] bytes) {
      if (rank == 0 && !inFlight.isEmpty() && random.nextInt(4) == 0) {
        return false;
      }
      inFlight.add(() -> handlers[to].onNotice(rank, bytes));
      mostInFlight = Math.max(mostInFlight, inFlight.size());
      return true;
    }

    @Override
    public void listen(String topic, Handler handler) {
      handlers[rank] = handler;
    }

    @Override
    public void await(int peer, BooleanSupplier done) {
      while (!done.getAsBoolean()) {
        inFlight.remove(random.nextInt(inFlight.size())).run();
      }
    }
  }

  @Test
  void updatesTakeEffectInOrderAndNeverFillTheQueue() {
    NoticeChannel origin = new NoticeChannel(new Shuffling(0));
    Exposure exposure = new Exposure(2);
    exposure.attach(MemorySegment.ofArray(new int[1]));
    new NoticeChannel(new Shuffling(1)).expose(WINDOW, exposure);
    int[] values = IntStream.rangeClosed(1, 2 * Notices.MAX_QUEUED).toArray();
    int[] old = new int[values.length];
    Command swap = new Command(Command.Kind.FETCH_AND_UPDATE, MpiOp.REPLACE, MpiType.INT, 0, 4);
    Packet last = null;
    for (int i = 0; i < values.length; i++) {
      last = new Packet(() -> old[0] = -1);
      last.add(swap, MemorySegment.ofArray(values), MemorySegment.ofArray(old), 4L * i);
      origin.send(1, WINDOW, last);
    }
    origin.await(1, last::isAnswered);
    assertThat(old).isEqualTo(IntStream.range(0, values.length).toArray());
    assertThat(mostInFlight).isBetween(2, Notices.MAX_QUEUED / 8);
  }
}

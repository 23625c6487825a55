package io.mca4j.job.internal;

import static io.mca4j.job.internal.Ranks.run;
import static java.lang.foreign.MemorySegment.ofArray;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException;
import io.mca4j.job.Communicator;
import io.mca4j.job.Grid;
import io.mca4j.job.Intercommunicator;
import io.mca4j.job.Job;
import io.mca4j.job.PendingCommunicator;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

final class CommunicatorTest {
  private static int[] members(Communicator communicator) {
    int[] gathered = new int[communicator.size()];
    int own = communicator.jobRank(communicator.rank());
    communicator.allGather(ofArray(new int[] {own}), ofArray(gathered));
    assertThat(IntStream.range(0, gathered.length).map(communicator::jobRank).toArray())
        .isEqualTo(gathered);
    return gathered;
  }

  @Test
  void messagesNeverCrossBetweenCommunicators() throws Exception {
    run(
        3,
        job -> {
          // So that the ranks' ids differ.
          IntStream.range(0, job.rank()).forEach(_ -> job.self().duplicate().close());
          List<Communicator> all = List.of(job, job.duplicate(), job.split(0, -job.rank()));
          for (int i = 0; i < all.size(); i++) {
            Communicator each = all.get(i);
            each.send(new int[] {i}, (each.rank() + 1) % 3, 0);
          }
          for (int i = all.size() - 1; i >= 0; i--) {
            Communicator each = all.get(i);
            int[] got = {-1};
            Request any = each.startReceive(ofArray(got), Job.ANY_SOURCE, Job.ANY_TAG);
            assertThat(job.await(any).source()).isEqualTo((each.rank() + 2) % 3);
            assertThat(got).containsExactly(i);
            assertThat(job.communicator(each.id())).isSameAs(each);
          }
        });
  }

  @Test
  void splitsAndSubsetsHaveTheirMembersInOrder() throws Exception {
    run(
        5,
        job -> {
          boolean even = job.rank() % 2 == 0;
          Communicator half = job.split(even ? -7 : 7, -job.rank());
          assertThat(members(half)).isEqualTo(even ? new int[] {4, 2, 0} : new int[] {3, 1});
          assertThat(members(half.split(0, 0))).isEqualTo(members(half));
          assertThat(members(job.splitByHost()))
              .isEqualTo(even ? new int[] {0, 2, 4} : new int[] {1, 3});
          assertThat(members(job.self())).containsExactly(job.rank());
          if (even && half.rank() != 1) {
            assertThat(members(half.subset(2, 0))).containsExactly(0, 4);
          }
        });
  }

  @Test
  void anIntercommunicatorAddressesTheOtherSide() throws Exception {
    run(
        3,
        job -> {
          boolean alone = job.rank() == 1;
          try (Intercommunicator link = alone ? job.connect(2, 0) : job.connect(1)) {
            assertThat(link.remoteSize()).isEqualTo(alone ? 2 : 1);
            assertThat(job.intercommunicator(link.id())).isSameAs(link);
            int[] got = new int[1];
            if (alone) {
              for (int i = 0; i < 2; i++) {
                int source = link.receive(got, Job.ANY_SOURCE, 0).source();
                assertThat(got[0]).isEqualTo(source == 0 ? 2 : 0);
              }
            } else {
              link.send(new int[] {job.rank()}, 0, 0);
            }
          }
        });
  }

  @Test
  void duplicatesMayBeStartedInAnyOrderOnDifferentCommunicators() throws Exception {
    run(
        2,
        job -> {
          List<Communicator> parents = List.of(job, job.split(0, -job.rank()));
          PendingCommunicator[] pending = new PendingCommunicator[2];
          pending[job.rank()] = parents.get(job.rank()).startDuplicate();
          pending[1 - job.rank()] = parents.get(1 - job.rank()).startDuplicate();
          job.awaitAll(pending);
          assertThat(members(pending[0].get())).containsExactly(0, 1);
          assertThat(members(pending[1].get())).containsExactly(1, 0);
          assertThat(pending[0].get()).isSameAs(pending[0].get());
        });
  }

  @Test
  void closingRefusesNewCallsAndCompletesOldOnes() throws Exception {
    run(
        2,
        job -> {
          Communicator copy = job.duplicate();
          int[] got = new int[1];
          int[] value = {job.rank() + 5};
          Request[] requests = {
            copy.startReceive(ofArray(got), 1 - job.rank(), 0),
            copy.startSend(ofArray(new int[] {9}), 1 - job.rank(), 0),
            copy.startBroadcast(ofArray(value), 1)
          };
          copy.close();
          copy.close();
          copy.awaitAll(requests);
          assertThat(List.of(got[0], value[0])).containsExactly(9, 6);
          for (Runnable call :
              List.<Runnable>of(copy::barrier, copy::duplicate, () -> copy.send(got, 0, 0))) {
            assertThatThrownBy(call::run)
                .hasMessageContaining("is closed")
                .extracting("kind")
                .isEqualTo(McaException.Kind.BAD_STATE);
          }
          assertThatThrownBy(() -> job.communicator(copy.id())).hasMessageContaining("bad id");
          assertThatThrownBy(job::close).hasMessageContaining("cannot be closed");
          assertThatThrownBy(job.self()::close).hasMessageContaining("cannot be closed");
        });
  }

  @Test
  void badGroupsAreRefusedBeforeAnythingIsSent() throws Exception {
    long sent =
        run(
            2,
            job -> {
              assertThatThrownBy(() -> job.subset(0, 1, 0)).hasMessageContaining("rank 0 twice");
              assertThatThrownBy(() -> job.subset(0, 2)).hasMessageContaining("entry of ranks 2");
              assertThatThrownBy(() -> job.subset(1 - job.rank())).hasMessageContaining("lacks");
              assertThatThrownBy(job::connect).hasMessageContaining("remoteRanks is empty");
            });
    assertThat(sent).isZero();
  }

  @Test
  void ranksThatDisagreeOnAGroupAreTold() throws Exception {
    run(
        3,
        job -> {
          assertThatThrownBy(
                  () -> job.subset(job.rank() == 2 ? new int[] {0, 2, 1} : new int[] {0, 1, 2}))
              .hasMessageContaining("different ranks");
          assertThatThrownBy(() -> job.connect((job.rank() + 1) % 3))
              .hasMessageContaining("only one has the other");
        });
  }

  @Test
  void theNumberOpenHasALimit() throws Exception {
    run(
        1,
        job -> {
          List<Communicator> open = new ArrayList<>();
          assertThatThrownBy(
                  () -> IntStream.range(0, Job.MAX_OPEN).forEach(_ -> open.add(job.subset(0))))
              .hasMessageContaining("65536 communicators are open");
          open.getLast().close();
          assertThat(job.duplicate().size()).isEqualTo(1);
        });
  }

  @Test
  void closedCommunicatorsLeaveNothing() throws Exception {
    assertNoLeak(20_000);
  }

  @Test
  @Tag("soak")
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void aMillionClosedCommunicatorsLeaveNothing() throws Exception {
    assertNoLeak(Integer.getInteger("mca4j.communicators", 1_000_000));
  }

  private static void assertNoLeak(int count) throws Exception {
    run(
        2,
        job -> {
          long before = 0;
          for (int i = -1000; i < count; i++) {
            before = i == 0 ? liveBytes(job) : before;
            try (Communicator copy = job.duplicate()) {
              // Nobody receives it.
              copy.send(new int[1], 1 - job.rank(), 0);
              copy.barrier();
            }
          }
          assertThat(liveBytes(job) - before).isLessThan(400_000);
        });
  }

  private static long liveBytes(Job job) {
    job.barrier();
    long used = 0;
    if (job.rank() == 0) {
      System.gc();
      used =
          ManagementFactory.getMemoryPoolMXBeans().stream()
              .filter(pool -> pool.getCollectionUsage() != null)
              .mapToLong(pool -> pool.getCollectionUsage().getUsed())
              .sum();
    }
    return job.allReduce(used, Reduction.MAX);
  }

  @Test
  void aGridShiftsAndSplits() throws Exception {
    run(
        6,
        job -> {
          Grid grid = Grid.of(job, new int[2], new boolean[] {false, true});
          int row = job.rank() / 2;
          int column = job.rank() % 2;
          assertThat(grid.coordinates(job.rank())).containsExactly(row, column);
          assertThat(grid.shift(1, -3)).isEqualTo(job.rank() ^ 1);
          int[] above = {-1};
          job.sendReceive(
              ofArray(new int[] {job.rank()}),
              grid.shift(0, 1),
              ofArray(above),
              grid.shift(0, -1),
              0);
          assertThat(above[0]).isEqualTo(row == 0 ? -1 : job.rank() - 2);
          assertThat(members(grid.subgrid(1).communicator())).containsExactly(2 * row, 2 * row + 1);
          assertThat(members(grid.subgrid(0).communicator()))
              .containsExactly(column, column + 2, column + 4);
          assertThatThrownBy(() -> grid.shift(2, 1)).hasMessageContaining("bad dimension 2");
        });
  }

  @Test
  void extentsAreBalanced() {
    assertThat(Grid.balance(72, 0, 0)).containsExactly(9, 8);
    assertThat(Grid.balance(64, 0, 0, 0)).containsExactly(4, 4, 4);
    assertThat(Grid.balance(7, 0, 0)).containsExactly(7, 1);
    assertThat(Grid.balance(24, 0, 3, 0)).containsExactly(4, 3, 2);
    assertThatThrownBy(() -> Grid.balance(7, 0, 3)).hasMessageContaining("[0, 3] cannot make");
  }
}

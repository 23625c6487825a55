package io.mca4j.mpi.core.window;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

final class LockQueueTest {
  private final LockQueue queue = new LockQueue();
  private final List<String> granted = new ArrayList<>();

  private void lock(boolean exclusive, String name) {
    queue.lock(exclusive, () -> granted.add(name));
  }

  @Test
  void waitersAreAdmittedInOrderAndSharedOnesTogether() {
    lock(true, "a");
    lock(false, "b");
    lock(false, "c");
    lock(true, "d");
    assertThat(granted).containsExactly("a");
    queue.unlock();
    queue.unlock();
    assertThat(granted).containsExactly("a", "b", "c");
    queue.unlock();
    assertThat(granted).endsWith("d");
  }

  @Test
  void readersPassAWaitingWriterButCannotStarveIt() {
    lock(false, "reader");
    lock(true, "writer");
    for (int i = 0; i < LockQueue.MAX_OVERTAKES; i++) {
      lock(false, "reader");
      queue.unlock();
    }
    lock(false, "late");
    assertThat(granted).hasSize(1 + LockQueue.MAX_OVERTAKES).containsOnly("reader");
    queue.unlock();
    assertThat(granted).endsWith("writer");
  }
}

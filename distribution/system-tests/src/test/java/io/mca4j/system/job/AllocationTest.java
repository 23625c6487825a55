package io.mca4j.system.job;

import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.mca4j.job.Communicator;
import io.mca4j.job.Job;
import io.mca4j.job.Parts;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Status;
import io.mca4j.system.Mca;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class AllocationTest {
  private static final int ROUNDS = 500;

  /** The smallest object, once a round. Agreements and sleeps allocate, but far less often. */
  private static final int LIMIT = ROUNDS * Long.BYTES;

  @RegisterExtension final Mca mca = new Mca();

  /** Repeats batches of blocking calls until one stays under the limit, or gives up. */
  public static final class BlockingCalls {
    private BlockingCalls() {}

    public static void main(String[] args) {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      Communicator pair = Job.current().duplicate();
      MemorySegment one = ofArray(new int[1]);
      MemorySegment other = ofArray(new int[1]);
      MemorySegment two = ofArray(new int[2]);
      Parts parts = Parts.of(JAVA_INT, 1, 1);
      Status status = new Status();
      int peer = 1 - pair.rank();
      long bytes = Long.MAX_VALUE;
      for (int batch = 0; batch < 100 && bytes >= LIMIT; batch++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < ROUNDS; i++) {
          pair.allReduce(1.0, Reduction.SUM);
          pair.allGather(one, two, parts);
          pair.gather(one, two, 0);
          pair.sendReceive(one, peer, 0, other, peer, 0, status);
        }
        bytes = pair.allReduce(threads.getCurrentThreadAllocatedBytes() - before, Reduction.MAX);
      }
      if (pair.rank() == 0) {
        System.out.println("bytes " + bytes);
      }
    }
  }

  @Test
  void blockingCallsOnSegmentsAllocateNoObjectPerCallOnceWarm() {
    String bytes = mca.run("run", "-n", 2, BlockingCalls.class).assertSuccess().value("bytes");
    assertThat(Long.parseLong(bytes)).isLessThan(LIMIT);
  }
}

package io.mca4j.system.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mca4j.job.Job;
import io.mca4j.mpool.Block;
import io.mca4j.system.Mca;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A message whose length does not fit an int. */
final class LongMessageTest {
  private static final long BYTES = (1L << 31) + 4099;

  @RegisterExtension final Mca mca = new Mca();

  public static final class Program {
    private static final long STRIDE = 1_048_573;

    private Program() {}

    public static void main(String[] args) {
      Job job = Job.current();
      try (Block block = job.allocate(BYTES)) {
        MemorySegment buffer = block.segment();
        long[] marks = LongStream.iterate(BYTES - 8, at -> at >= 0, at -> at - STRIDE).toArray();
        if (job.rank() == 0) {
          LongStream.of(marks).forEach(at -> buffer.set(ValueLayout.JAVA_LONG_UNALIGNED, at, at));
          job.send(buffer, 1, 0);
        } else {
          System.out.println("bytes " + job.receive(buffer, 0, 0).bytes());
          System.out.println(
              "wrong "
                  + LongStream.of(marks)
                      .filter(at -> buffer.get(ValueLayout.JAVA_LONG_UNALIGNED, at) != at)
                      .count());
        }
      }
    }
  }

  private void transfer(String... options) {
    var system =
        (com.sun.management.OperatingSystemMXBean)
            java.lang.management.ManagementFactory.getOperatingSystemMXBean();
    assumeTrue(system.getTotalMemorySize() > 3 * BYTES, "there is no memory for two such buffers");
    assertThat(mca.run("run", "-n", 2, List.of(options), Program.class).assertSuccess().lines())
        .containsExactly("bytes " + BYTES, "wrong 0");
  }

  @Test
  void overSharedMemory() {
    transfer("--mca", "oob", "sm");
  }

  @Test
  void overTcpAndThroughTheLog() {
    transfer("--mca", "oob", "tcp", "--mca", "vprotocol", "pessimist");
  }
}

package io.mca4j.system.cluster;

import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Every rank sends to every other and takes messages from any source, round after round. Rank 0
 * prints the sum of the hashes of all that has arrived. It ends when the file "stop" appears, and a
 * replay must never see that file.
 */
public final class Rounds {
  private static final int ROUNDS_PER_CHECKPOINT = 10;
  private static final int MAX_BYTES = 600_000;

  private Rounds() {}

  public static void main(String[] args) throws Exception {
    Job job = Job.current();
    long[] round = {0};
    long[] sum = {0};
    MemorySegment[] state = {MemorySegment.ofArray(round), MemorySegment.ofArray(sum)};
    job.restore(state);
    byte[] buffer = new byte[MAX_BYTES];
    for (long stops = 0; stops == 0; ) {
      long[] shared = {0, job.rank() == 0 && Files.exists(Path.of("stop")) ? 1 : 0};
      for (int step = 1; step < job.size(); step++) {
        int to = (job.rank() + step) % job.size();
        byte[] message = message(job.rank(), to, round[0]);
        Request send = job.startSend(MemorySegment.ofArray(message), to, step);
        int length = (int) job.receive(buffer, Job.ANY_SOURCE, step).bytes();
        shared[0] += Arrays.hashCode(Arrays.copyOf(buffer, length));
        job.await(send);
      }
      job.allReduce(shared, Reduction.SUM);
      sum[0] += shared[0];
      stops = shared[1];
      if (job.rank() == 0) {
        System.out.println(round[0] + " " + sum[0]);
        Thread.sleep(10);
      }
      if (++round[0] % ROUNDS_PER_CHECKPOINT == 0) {
        job.checkpoint(state);
      }
    }
  }

  /** Returns what a job must print in its first rounds. */
  static List<String> expected(int ranks, int rounds) {
    List<String> lines = new ArrayList<>();
    long sum = 0;
    for (int round = 0; round < rounds; round++) {
      for (int from = 0; from < ranks; from++) {
        for (int step = 1; step < ranks; step++) {
          sum += Arrays.hashCode(message(from, (from + step) % ranks, round));
        }
      }
      lines.add(round + " " + sum);
    }
    return lines;
  }

  private static byte[] message(int from, int to, long round) {
    SplittableRandom random = new SplittableRandom(round * 10_000 + from * 100L + to);
    byte[] bytes = new byte[random.nextInt(random.nextInt(8) == 0 ? MAX_BYTES : 2000)];
    random.nextBytes(bytes);
    return bytes;
  }
}

package io.mca4j.system.recovery;

import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The program of the logs in {@code format-1}, which release 1.0 wrote: it must not change. Each
 * round makes every collective of that release, on sums whose bits depend on the order of adding. A
 * rank waits in round {@code R} while a file {@code hold-R} exists.
 */
public final class Format1Program {
  private Format1Program() {}

  public static void main(String[] args) throws InterruptedException {
    Job job = Job.current();
    long[] round = {0};
    double[] values = new double[5];
    MemorySegment[] state = {MemorySegment.ofArray(round), MemorySegment.ofArray(values)};
    if (!job.restore(state)) {
      Arrays.setAll(values, i -> StrictMath.pow(-7.3, job.rank() + i) + 0.1);
    }
    while (round[0] < 24) {
      step(job, values, (int) round[0] % job.size());
      System.out.println("rank " + job.rank() + " round " + round[0]);
      while (Files.exists(Path.of("hold-" + round[0]))) {
        Thread.sleep(10);
      }
      // The last rank takes no checkpoint before round 12, and the others take theirs apart.
      if (++round[0] % (4 + 2L * job.rank() * job.rank()) == 0) {
        job.checkpoint(state);
      }
    }
    System.out.println("result " + job.rank() + " " + Arrays.toString(values));
  }

  private static void step(Job job, double[] values, int root) {
    double[] all = values.clone();
    job.allReduce(all, Reduction.SUM);
    double[] atRoot = values.clone();
    job.reduce(atRoot, Reduction.SUM, root);
    job.broadcast(atRoot, root);
    double[] whole = new double[values.length * job.size()];
    job.gather(MemorySegment.ofArray(values), MemorySegment.ofArray(whole), root);
    Arrays.sort(whole);
    job.scatter(MemorySegment.ofArray(whole), MemorySegment.ofArray(values), root);
    Arrays.setAll(values, i -> values[i] / 3 + all[i] / 7 - atRoot[values.length - 1 - i] / 11);
    job.clock();
    job.send(new int[1], (job.rank() + 1) % job.size(), 0);
    job.receive(new int[1], Job.ANY_SOURCE, 0);
    job.barrier();
  }
}

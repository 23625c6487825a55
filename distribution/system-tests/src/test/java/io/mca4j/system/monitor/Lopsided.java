package io.mca4j.system.monitor;

import io.mca4j.job.Communicator;
import io.mca4j.job.Job;
import io.mca4j.job.PendingCommunicator;
import io.mca4j.job.Reduction;
import java.nio.file.Files;
import java.nio.file.Path;

/** Its last rank is slow. It makes some steps, and more until the file that it is given exists. */
public final class Lopsided {
  static final int STEPS = 20;

  private Lopsided() {}

  public static void main(String[] args) throws InterruptedException {
    Job job = Job.current();
    PendingCommunicator pending = job.startDuplicate();
    job.awaitAll(pending);
    Communicator own = pending.get();
    for (int step = 1, over = 0; over == 0; step++) {
      Thread.sleep(job.rank() == job.size() - 1 ? 60 : 1);
      over = own.allReduce(step >= STEPS && Files.exists(Path.of(args[0])) ? 1 : 0, Reduction.MAX);
      System.out.println("step " + step);
    }
  }
}

package io.mca4j.launcher.rank;

import io.mca4j.job.Job;
import io.mca4j.job.Reduction;

/** The program from which the AOT caches are made: what nearly every job does. */
final class TrainingRun {
  void main() {
    Job job = Job.current();
    job.barrier();
    job.allReduce(new double[1], Reduction.SUM);
    System.out.println("rank " + job.rank());
  }
}

package io.mca4j.benchmarks.messaging;

import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.oob.Request;
import java.lang.foreign.MemorySegment;

/** A fresh job's first messages, with no warm-up: the same work as {@code work.c cold}. */
public final class Cold {
  private static final int ROUND_TRIPS = 100_000;
  private static final int STEPS = 20_000;
  private static final int HALO = 128;

  private Cold() {}

  public static void main(String[] args) {
    Job job = Job.current();
    boolean leads = job.rank() == 0;
    int peer = 1 - job.rank();
    double[] value = new double[1];
    double[] edge = new double[HALO];
    double[] halo = new double[HALO];
    job.barrier();

    long start = System.nanoTime();
    for (int i = 0; i < ROUND_TRIPS; i++) {
      if (leads) {
        job.send(value, peer, 0);
      }
      job.receive(value, peer, 0);
      if (!leads) {
        job.send(value, peer, 0);
      }
    }
    long between = System.nanoTime();
    for (int i = 0; i < STEPS; i++) {
      Request receive = job.startReceive(MemorySegment.ofArray(halo), peer, 1);
      job.send(edge, peer, 1);
      job.await(receive);
      job.allReduce(value, Reduction.MAX);
    }
    long end = System.nanoTime();

    if (leads) {
      System.out.println("round_trips " + (between - start) / 1e6 + " ms");
      System.out.println("solver_steps " + (end - between) / 1e6 + " ms");
      System.out.println("both " + (end - start) / 1e6 + " ms");
    }
  }
}

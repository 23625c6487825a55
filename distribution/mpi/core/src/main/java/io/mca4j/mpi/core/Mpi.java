package io.mca4j.mpi.core;

import io.mca4j.job.Job;

/** This process's use of MPI, from Init to Finalize. Any thread may call it. */
public final class Mpi {
  public static final int ANY_SOURCE = Job.ANY_SOURCE;
  public static final int ANY_TAG = Job.ANY_TAG;
  public static final int PROC_NULL = -2;
  public static final int ROOT = -4;
  public static final int UNDEFINED = -32766;
  public static final int MAX_OBJECT_NAME = 64;

  private Mpi() {}

  /** Returns the job, or throws before Init and after Finalize. */
  public static Job job() {
    return Job.current();
  }

  /** Cuts the name of a communicator, datatype or window to the length that MPI keeps. */
  public static String objectName(String name) {
    int length = ErrorClass.ARG.nonNull(name, "name").length();
    return name.substring(0, Math.min(length, MAX_OBJECT_NAME - 1));
  }
}

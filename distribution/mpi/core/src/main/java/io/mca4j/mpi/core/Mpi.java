package io.mca4j.mpi.core;

import io.mca4j.framework.McaException;
import io.mca4j.job.Communicator;
import io.mca4j.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** This process's use of MPI, from Init to Finalize. Any thread may call it. */
public final class Mpi {
  public static final int ANY_SOURCE = Job.ANY_SOURCE;
  public static final int ANY_TAG = Job.ANY_TAG;
  public static final int PROC_NULL = -2;
  public static final int ROOT = -4;
  public static final int UNDEFINED = -32766;
  public static final int MAX_OBJECT_NAME = 64;
  public static final int LAST_ERROR_CODE = 92;
  public static final int THREAD_SINGLE = 0;
  public static final int THREAD_FUNNELED = 1;
  public static final int THREAD_SERIALIZED = 2;
  public static final int THREAD_MULTIPLE = 3;

  /** What a buffered send takes of the attached buffer, beyond its data. */
  public static final int BSEND_OVERHEAD = 128;

  /** The resolution of {@link #wtime}, in seconds. */
  public static final double WTICK = 1e-7;

  /** MPI_INFO_ENV, filled in by {@link #init}. */
  public static final MpiInfo ENVIRONMENT = new MpiInfo();

  /** 2026-01-01. Counted from 1970, seconds in a double would be coarser than {@link #WTICK}. */
  private static final long TIME_ORIGIN_NS = 1_767_225_600_000_000_000L;

  private static volatile @Nullable Job job;
  private static volatile boolean initialized;
  private static volatile @Nullable Thread mainThread;
  private static volatile int threadLevel;

  /** With objects: a communicator that the program never sees. Guarded by the class. */
  private static @Nullable Communicator hidden;

  private static volatile @Nullable Job suspended;

  private Mpi() {}

  /**
   * Joins the job, and returns the level of thread support that the program gets.
   *
   * @param objects whether the program may send {@link MpiType#OBJECT}; the same on every rank
   */
  public static synchronized int init(int requiredThreadLevel, boolean objects) {
    if (suspended != null) {
      mainThread = Thread.currentThread();
      job = suspended;
      suspended = null;
      return threadLevel;
    }
    if (initialized) {
      throw ErrorClass.OTHER.error(
          job != null
              ? "MPI.Init was called twice."
              : "MPI.Init was called twice, and MPI.Finalize has ended the job.");
    }
    ErrorClass.ARG.index(requiredThreadLevel, THREAD_MULTIPLE + 1, "required");
    Job joined = Job.current();
    threadLevel =
        Math.min(
            requiredThreadLevel, joined.threadMultiple() ? THREAD_MULTIPLE : THREAD_SERIALIZED);
    mainThread = Thread.currentThread();
    describeEnvironment(joined);
    MpiComm.open(joined);
    if (objects) {
      hidden = joined.duplicate();
      ObjectMessages.open(hidden);
    }
    job = joined;
    initialized = true;
    return threadLevel;
  }

  private static void describeEnvironment(Job joined) {
    String command = "java";
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      command = frame.getMethodName().equals("main") ? frame.getClassName() : command;
    }
    String size = String.valueOf(joined.size());
    String[][] entries = {
      {"command", command},
      {"maxprocs", size},
      {"host", processorName()},
      {"arch", System.getProperty("os.arch")},
      {"wdir", System.getProperty("user.dir")},
      {"ompi_np", size},
      {"ompi_num_apps", "1"},
      {"ompi_first_rank", "0"}
    };
    for (String[] entry : entries) {
      if (!entry[1].isEmpty() && entry[1].length() <= MpiInfo.MAX_VALUE) {
        ENVIRONMENT.set(entry[0], entry[1]);
      }
    }
  }

  /** MPI_Finalize: returns once every rank has called it. */
  public static synchronized void finish() {
    Job joined = job();
    job = null;
    joined.finish();
  }

  /**
   * Like {@link #finish}, but {@link #init} may follow: the rank stays in the job until its program
   * ends. It is for a program that may send objects.
   */
  public static synchronized void suspend() {
    if (isBundle() || hasOtherThread()) {
      finish();
      return;
    }
    Job joined = job();
    job = null;
    BufferedSends.forgetBuffer();
    try {
      Objects.requireNonNull(hidden).barrier();
      suspended = joined;
    } catch (McaException _) {
      // Some rank has ended without this call, so no Init can follow. A real fault shows here too.
      joined.finish();
    }
  }

  /** A container outlives the program, so nothing else would finish the job. */
  private static boolean isBundle() {
    return !ClassLoader.getSystemClassLoader().equals(Mpi.class.getClassLoader());
  }

  /**
   * Such a thread may be in a receive that only the job's end fails, and the program waits for it.
   */
  private static boolean hasOtherThread() {
    Thread current = Thread.currentThread();
    Thread[] threads = new Thread[Thread.activeCount() * 2];
    return Arrays.stream(threads, 0, Thread.enumerate(threads))
        .anyMatch(thread -> !thread.isDaemon() && !thread.equals(current));
  }

  /** Between Finalize and Init only the main thread is sure that the job has not finished. */
  private static @Nullable Job jobForLog() {
    Job joined = job;
    return joined == null && isMainThread() ? suspended : joined;
  }

  /** Ends the whole job with this status, or with 1 if a shell would read it as 0. */
  public static void abort(int status) {
    Job joined = job;
    String who = joined == null ? "The program" : "Rank " + joined.rank();
    System.err.println(who + " aborted the job with status " + status + ".");
    System.exit((status & 0xff) == 0 ? 1 : status);
  }

  /** Returns the job, or throws before Init and after Finalize. */
  public static Job job() {
    Job joined = job;
    if (joined == null) {
      throw ErrorClass.OTHER.error(
          initialized ? "MPI was called after MPI.Finalize." : "MPI was called before MPI.Init.");
    }
    return joined;
  }

  public static boolean isInitialized() {
    return initialized;
  }

  public static boolean isFinalized() {
    return initialized && job == null;
  }

  public static int threadLevel() {
    return threadLevel;
  }

  public static boolean isMainThread() {
    return Thread.currentThread() == mainThread;
  }

  /** Returns seconds since a fixed time. A restarted rank reads the same values again. */
  public static double wtime() {
    Job joined = jobForLog();
    long ns =
        joined != null ? joined.clock() : ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
    return (ns - TIME_ORIGIN_NS) / 1e9;
  }

  /**
   * Returns the host's name as the kernel has it, with no name lookup. Programs often send it, so a
   * replay on another host must read the old one. Only the messaging thread may use the log.
   */
  public static String processorName() {
    Job joined = jobForLog();
    if (joined != null && joined.logged() && isMainThread()) {
      return joined.host();
    }
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      throw new MpiError(ErrorClass.IO, "Cannot read the host's name: " + e.getMessage(), e);
    }
  }

  /** Lets buffered sends hold this many bytes. They keep copies of their own. */
  public static void attach(Object buffer, long bytes) {
    BufferedSends.attach(buffer, bytes);
  }

  /** Waits for the buffered sends, and returns what was attached, if anything. */
  public static @Nullable Object detach() {
    return BufferedSends.detach();
  }

  /** Throws in a logged job, for a call whose outcome a replay could not repeat. */
  public static void refuseIfLogged(String call) {
    if (job().logged()) {
      throw ErrorClass.UNSUPPORTED_OPERATION.error(
          call
              + " is refused in a logged job: recovery does not cover it. Run without a vprotocol.");
    }
  }

  /** Returns the error for a call that is left out. */
  public static MpiError unsupported(String call) {
    return ErrorClass.UNSUPPORTED_OPERATION.error(
        call + " is not supported: a job keeps the ranks that it started with.");
  }

  /** Cuts the name of a communicator, datatype or window to the length that MPI keeps. */
  public static String objectName(String name) {
    int length = ErrorClass.ARG.nonNull(name, "name").length();
    return name.substring(0, Math.min(length, MAX_OBJECT_NAME - 1));
  }
}

package io.mca4j.monitor.stack;

import io.mca4j.shell.report.Table;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A call of the program's into mca4j.
 *
 * @param call the method that it called, as in {@code barrier}
 * @param site where, as in {@code Solver.java:42}
 */
public record CallSite(String call, String site) {
  private static final int MAX_SITE_CHARS = 200;

  private static final List<String> RUNTIME =
      List.of(
          "io.mca4j.job.", "io.mca4j.mpi.", "io.mca4j.coll.", "io.mca4j.oob.", "io.mca4j.monitor.");

  /** Returns the call that a thread is in, if any. A rank that only finishes is in none. */
  public static Optional<CallSite> of(@Nullable Thread thread) {
    return thread == null ? Optional.empty() : of(thread.getStackTrace());
  }

  /**
   * Takes the frames innermost first. Those of the JDK may stand anywhere, and a proxy stands in
   * front of a job that is recorded.
   */
  public static Optional<CallSite> of(StackTraceElement[] frames) {
    StackTraceElement call = null;
    for (StackTraceElement frame : frames) {
      String name = frame.getClassName();
      if (RUNTIME.stream().anyMatch(name::startsWith)
          || isMpiApi(name)
          || (call != null && name.startsWith("jdk.proxy"))) {
        call = frame;
      } else if (call != null && !isJdk(frame)) {
        return name.startsWith("io.mca4j.launcher.")
            ? Optional.empty()
            : Optional.of(new CallSite(call.getMethodName(), site(frame)));
      }
    }
    return Optional.empty();
  }

  private static boolean isJdk(StackTraceElement frame) {
    String module = frame.getModuleName();
    return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
  }

  /** Some programs keep their own classes in the package {@code mpi}. */
  private static boolean isMpiApi(String name) {
    if (!name.startsWith("mpi.") || name.lastIndexOf('.') > "mpi".length()) {
      return false;
    }
    try {
      ClassLoader loader = ClassLoader.getSystemClassLoader();
      return Class.forName(name, false, loader).getProtectionDomain()
          == Class.forName("mpi.MPI", false, loader).getProtectionDomain();
    } catch (ClassNotFoundException inABundle) {
      return true;
    }
  }

  private static String site(StackTraceElement frame) {
    String site =
        frame.getFileName() == null || frame.getLineNumber() < 0
            ? frame.getClassName() + "." + frame.getMethodName()
            : frame.getFileName() + ":" + frame.getLineNumber();
    return Table.oneLine(site.substring(Math.max(0, site.length() - MAX_SITE_CHARS)));
  }
}

package io.mca4j.launcher.rank;

import io.mca4j.framework.McaException;
import io.mca4j.launcher.container.ClassPathBundles;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;

/** Words a program's uncaught exception for its author. */
final class Traces {
  private static final List<String> RUNTIME =
      List.of(
          "io.mca4j.launcher.",
          "org.apache.felix.",
          "java.lang.reflect.",
          "jdk.internal.reflect.",
          "java.lang.Thread");

  private Traces() {}

  static String describe(Throwable thrown) {
    Throwable failure = thrown;
    while ((failure instanceof InvocationTargetException
            || failure instanceof ExceptionInInitializerError)
        && failure.getCause() != null) {
      failure = failure.getCause();
    }
    StackTraceElement[] frames = failure.getStackTrace();
    if (failure instanceof McaException) {
      var text = new StringBuilder(String.valueOf(failure.getMessage()));
      for (StackTraceElement frame : frames) {
        if ("app".equals(frame.getClassLoaderName())
            && !ClassPathBundles.isRuntime(frame.getClassName())) {
          text.append("\n\tat ").append(frame);
        }
      }
      return text.toString();
    }
    int end = frames.length;
    while (end > 0 && RUNTIME.stream().anyMatch(frames[end - 1].getClassName()::startsWith)) {
      end--;
    }
    if (end > 0) {
      failure.setStackTrace(Arrays.copyOf(frames, end));
    }
    var text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }
}

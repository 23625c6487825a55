package io.mca4j.launcher.control;

import io.mca4j.framework.McaException;
import io.mca4j.selector.params.LaunchSettings;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** SIGUSR1, which a batch system can send before a job's end: it saves the job and stops it. */
public final class SaveSignal {
  /** The framework property that tells a rank that its launcher handles the signal. */
  public static final String PROPERTY = "mca4j.save.signal";

  private SaveSignal() {}

  /** Other jobs keep the signal's usual meaning. */
  public static boolean isWanted(LaunchSettings settings) {
    return settings.text("vprotocol_pessimist_save_dir").filter(dir -> !dir.isEmpty()).isPresent();
  }

  /** Slurm and mpirun signal every process of a task, and a rank must not die of it. */
  public static void leaveToLauncher() {
    install(() -> {});
  }

  /** Runs an action at each signal. javac's warning about sun.misc.Signal cannot be turned off. */
  public static void install(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      var run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("USR1"),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      throw new McaException(
          McaException.Kind.UNSUPPORTED, "This JVM cannot handle SIGUSR1: " + e, e);
    }
  }
}

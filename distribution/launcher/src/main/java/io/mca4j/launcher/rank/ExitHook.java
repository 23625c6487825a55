package io.mca4j.launcher.rank;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A shutdown hook that knows why the JVM ends. The JDK starts a hook on the thread that is exiting,
 * so the cause and the status are on that thread's stack, whatever the program has configured.
 */
final class ExitHook extends Thread {
  private final BooleanSupplier statusKnown;
  private final Consumer<OptionalInt> action;
  private OptionalInt status = OptionalInt.empty();

  /**
   * The action gets the exit status, 0 when the last thread has ended, or none for a signal. It
   * also gets none if {@code statusKnown}, since reading the status takes time and may be denied.
   */
  ExitHook(BooleanSupplier statusKnown, Consumer<OptionalInt> action) {
    super("mca-clean-up");
    this.statusKnown = statusKnown;
    this.action = action;
  }

  @Override
  public void start() {
    RuntimeThreads.releaseReserve();
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getClassName().equals(Runtime.class.getName())) {
        status = statusKnown.getAsBoolean() ? OptionalInt.empty() : exitArgument();
      } else if (frame.getMethodName().equals("shutdown")
          && frame.getClassName().equals("java.lang.Shutdown")) {
        status = OptionalInt.of(0);
      }
    }
    super.start();
  }

  @Override
  public void run() {
    action.accept(status);
  }

  /**
   * Reads the argument of {@code Shutdown.exit}. The JDK's walker of local variables is not public,
   * and is reached through Unsafe, as Felix reaches what it needs: a plain java has no flag for it.
   */
  private static OptionalInt exitArgument() {
    try {
      Class<?> type = Class.forName("sun.misc.Unsafe");
      Field instance = type.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      Object unsafe = instance.get(null);
      Field trusted = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
      Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, trusted);
      var lookup =
          (MethodHandles.Lookup)
              type.getMethod("getObject", Object.class, long.class)
                  .invoke(unsafe, MethodHandles.Lookup.class, offset);
      Class<?> live = Class.forName("java.lang.LiveStackFrame");
      var walker = (StackWalker) lookup.unreflect(live.getMethod("getStackWalker")).invoke();
      Object exit =
          walker
              .walk(
                  frames ->
                      frames.filter(frame -> frame.getMethodName().equals("exit")).findFirst())
              .orElseThrow();
      Object slot = ((Object[]) lookup.unreflect(live.getMethod("getLocals")).invoke(exit))[0];
      return OptionalInt.of(
          (int) (long) lookup.unreflect(slot.getClass().getMethod("longValue")).invoke(slot));
    } catch (Throwable denied) {
      System.err.println(
          "mca: this JVM hides the status of System.exit, so the rank cannot finish its part of the job. Use --sun-misc-unsafe-memory-access=allow, or return from main.");
      return OptionalInt.of(1);
    }
  }
}

package io.mca4j.launcher.rank;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The group of mca4j's own threads. Without one of them the rank would hang or lose messages, so it
 * ends when one dies of a full heap, in a way that needs no heap.
 */
final class RuntimeThreads extends ThreadGroup {
  private static final FileOutputStream ERR = new FileOutputStream(FileDescriptor.err);

  private static final byte[] HEAP_FULL =
      "mca: this rank has no heap left (java.lang.OutOfMemoryError). Give it more, as with -J-Xmx4g.\n"
          .getBytes(StandardCharsets.US_ASCII);

  private static final Runtime JVM = Runtime.getRuntime();
  private static final RuntimeThreads GROUP = new RuntimeThreads();

  /** Room for the report and the clean-up, once the program has filled the heap. */
  @SuppressWarnings("UnusedVariable")
  private static volatile byte @Nullable [] reserve = new byte[1 << 20];

  private RuntimeThreads() {
    super("mca4j");
  }

  static Thread.Builder.OfPlatform builder() {
    return Thread.ofPlatform().group(GROUP).name("mca-rank");
  }

  interface Work {
    void run() throws IOException;
  }

  /** Runs the work of a main method in this group. The work ends the JVM, unless it throws. */
  static void runMain(Work work) {
    builder()
        .start(
            () -> {
              try {
                work.run();
              } catch (Throwable e) {
                // Otherwise an Error would end the last thread, and the JVM with status 0.
                System.err.println("mca: the rank cannot start: " + e);
                System.exit(1);
              }
            });
  }

  static void releaseReserve() {
    reserve = null;
  }

  @Override
  public void uncaughtException(Thread thread, Throwable e) {
    // Even the test of a type may need heap, the first time.
    releaseReserve();
    // A thread that one of the program's calls started is in the program's group.
    if (e instanceof OutOfMemoryError
        && (equals(thread.getThreadGroup()) || thread.getName().startsWith("mca"))) {
      haltForHeap();
    }
    super.uncaughtException(thread, e);
  }

  static synchronized void haltForHeap() {
    releaseReserve();
    try {
      ERR.write(HEAP_FULL);
    } catch (IOException _) {
      // The exit status remains.
    } finally {
      JVM.halt(1);
    }
  }
}

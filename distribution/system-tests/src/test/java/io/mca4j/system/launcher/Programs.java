package io.mca4j.system.launcher;

import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The programs that the launcher's tests run. */
final class Programs {
  private Programs() {}

  /** Rank 0 prints the sum of the ranks and its arguments. */
  public static final class Sum {
    public static void main(String[] args) {
      Job job = Job.current();
      int[] sum = {job.rank()};
      job.allReduce(sum, Reduction.SUM);
      if (job.rank() == 0) {
        System.out.println("sum " + sum[0] + " " + Arrays.toString(args));
      }
    }

    private Sum() {}
  }

  /** The same as a bundle, on a thread that outlives the activation. */
  @Component
  public static final class SumComponent {
    @Activate
    public SumComponent(@Reference Job job) {
      Thread.ofPlatform()
          .start(
              () -> {
                int[] sum = {job.rank()};
                job.allReduce(sum, Reduction.SUM);
                System.out.println("sum " + sum[0]);
              });
    }
  }

  @Component
  public static final class BrokenComponent {
    @Activate
    public BrokenComponent(@Reference Job job) {
      throw new IllegalStateException("no luck on " + job.size());
    }
  }

  /**
   * Says "ready" once all have started, and then waits for a message that never comes. With an
   * argument it also has a child and a hook that hangs.
   */
  public static final class Waits {
    public static void main(String[] args) throws IOException, InterruptedException {
      Job job = Job.current();
      if (args.length > 0) {
        System.out.println("child " + new ProcessBuilder("sleep", "600").inheritIO().start().pid());
        Runtime.getRuntime()
            .addShutdownHook(new Thread(() -> new Semaphore(0).acquireUninterruptibly()));
      }
      job.barrier();
      if (job.rank() == 0) {
        System.out.println("ready");
      }
      // With a timeout, or the job would be ended as a deadlock.
      job.await(
          job.startReceive(MemorySegment.NULL, (job.rank() + 1) % job.size(), 0),
          Duration.ofHours(1));
    }

    private Waits() {}
  }

  /** Rank 1 ends in the way that the argument names, while the others wait for it. */
  public static final class Ends {
    public static void main(String[] args) {
      Job job = Job.current();
      job.barrier();
      if (args[0].equals("exit0")) {
        if (job.rank() == 1) {
          job.send(new int[] {7}, 0, 0);
          System.exit(0);
        }
      } else if (job.rank() == 1) {
        switch (args[0]) {
          case "throw" -> throw new IllegalStateException("the program's own fault");
          case "misuse" -> job.send(new int[1], 99, 0);
          case "halt" -> Runtime.getRuntime().halt(0);
          default -> System.exit(Integer.parseInt(args[0]));
        }
      }
      int[] value = new int[1];
      job.receive(value, 1, 0);
      System.out.println("got " + value[0]);
    }

    private Ends() {}
  }

  /** Writes lines in small pieces, then one without an end. */
  public static final class Chatter {
    static final int LINES = 300;

    public static void main(String[] args) throws IOException {
      Job job = Job.current();
      String input = new String(System.in.readAllBytes(), StandardCharsets.UTF_8);
      job.barrier();
      for (int line = 0; line < LINES; line++) {
        for (int piece = 0; piece < 20; piece++) {
          System.out.print(job.rank());
        }
        System.out.println(" " + line);
      }
      System.err.println("error of " + job.rank());
      System.out.print("input <" + input + ">");
    }

    private Chatter() {}
  }

  public static final class Endless {
    public static void main(String[] args) {
      while (!Thread.interrupted()) {
        System.out.println("more");
      }
    }

    private Endless() {}
  }

  public static final class Surroundings {
    public static void main(String[] args) {
      System.out.println("colour " + System.getProperty("colour"));
      System.out.println(
          "collector " + ManagementFactory.getGarbageCollectorMXBeans().getFirst().getName());
      System.out.println("variable " + System.getenv("GREETING"));
      System.out.println(
          "launcher "
              + (Thread.currentThread()
                      .getContextClassLoader()
                      .getResource("picocli/CommandLine.class")
                  != null));
    }

    private Surroundings() {}
  }

  /** Rank 0 echoes its input line by line, each line in two pieces, and passes each to rank 1. */
  public static final class Echo {
    public static void main(String[] args) throws IOException {
      Job job = Job.current();
      int[] length = {0};
      if (job.rank() == 0) {
        var in =
            new java.io.BufferedReader(
                new java.io.InputStreamReader(System.in, StandardCharsets.UTF_8));
        while (length[0] >= 0) {
          System.out.print("echo ");
          String line = in.readLine();
          System.out.println(line);
          System.err.println("note " + line);
          length[0] = line == null ? -1 : line.length();
          job.send(length, 1, 0);
        }
      } else {
        while (length[0] >= 0) {
          job.receive(length, 0, 0);
          System.out.println("length " + length[0]);
        }
      }
    }

    private Echo() {}
  }
}

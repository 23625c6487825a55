package io.mca4j.system.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.job.Job;
import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A program behaves as it does under a plain java. */
class PlainJavaTest {
  @RegisterExtension final Mca mca = new Mca();

  /** Prints how many of its lookups succeed, and whether the JDK is open to it. */
  public static final class LooksUp implements Runnable {
    public static void main(String[] args) {
      System.out.println("async " + CompletableFuture.supplyAsync(LooksUp::finds).join());
      System.out.println("parallel " + IntStream.range(0, 1000).parallel().allMatch(_ -> finds()));
      System.out.println("system " + (ClassLoader.getSystemResource("own.txt") != null));
      System.out.println(
          "opens " + List.class.getModule().isOpen("java.util", LooksUp.class.getModule()));
    }

    private static boolean finds() {
      return ServiceLoader.load(Runnable.class).findFirst().isPresent()
          && Thread.currentThread().getContextClassLoader().getResource("own.txt") != null;
    }

    @Override
    public void run() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"run", "rank"})
  void everyThreadFindsTheProgramsServicesAndResources(String command) {
    Path jar =
        Bundles.build(
            mca.dir().resolve("app.jar"),
            Map.of(
                "Main-Class",
                LooksUp.class.getName(),
                "Add-Opens",
                "java.base/java.io java.base/java.util",
                "-includeresource",
                "own.txt;literal=x,META-INF/services/java.lang.Runnable;literal='"
                    + LooksUp.class.getName()
                    + "'"),
            LooksUp.class);
    assertThat(mca.run(command, jar).assertSuccess().lines())
        .containsExactly("async true", "parallel true", "system true", "opens true");
  }

  /** Rank 0 shows progress, and after each line of input the next step. Rank 1 comments once. */
  public static final class Progress {
    public static void main(String[] args) throws IOException {
      Job job = Job.current();
      if (job.rank() == 0) {
        System.out.print("\r25%");
        System.out.flush();
        System.in.read();
      }
      job.barrier();
      if (job.rank() == 1) {
        System.out.println("a whole line");
      } else {
        System.in.read();
        System.out.write(new byte[3_000_000]);
        System.out.flush();
      }
    }
  }

  @Test
  void flushedOutputShowsAndBytesPassUnchanged() {
    Running job = mca.start("run", "-n", 2, Progress.class).awaitOut("\r25%");
    job.input("1").awaitOut("a whole line\n").input("2");
    String out = job.awaitExit().assertSuccess().out();
    assertThat(out.replace("\0".repeat(3_000_000), "ZEROS").replace("\0", ""))
        .isEqualTo("\r25%\na whole line\nZEROS");
  }

  @Test
  void aLocaleThatIsNotInstalledSpoilsNoText() {
    mca.write("\u00e9/Nop.java", "void main(String[] args) { IO.println(args[0]); }");
    mca.env("LC_ALL", null).env("LC_CTYPE", null).env("LANG", "xx_XX.UTF-8");
    assertThat(mca.run("run", "\u00e9/Nop.java", "\u00e9").assertSuccess().out())
        .isEqualTo("\u00e9\n");
  }

  /** The last rank fills its heap and keeps it full, or frees it, or exits with 256. */
  public static final class Heap {
    private static final int MESSAGES = 300;

    private static Object[] kept;

    public static void main(String[] args) throws InterruptedException {
      Job job = Job.current();
      job.barrier();
      if (args.length == 0) {
        System.out.println("heap " + (Runtime.getRuntime().maxMemory() >> 20));
      } else if (job.rank() == 1 && args[0].equals("256")) {
        System.exit(256);
      } else if (job.rank() == 0) {
        // Messages that nobody waits for make the other rank's own threads allocate.
        for (int i = 0; i < MESSAGES; i++) {
          job.send(new long[100], 1, 0);
          Thread.sleep(10);
        }
      } else {
        List<Thread> own =
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("mca-progress"))
                .toList();
        Thread.sleep(1); // Its first call needs heap.
        try {
          for (int size = 1 << 14; ; ) {
            try {
              kept = new Object[] {kept, new byte[size]};
            } catch (OutOfMemoryError e) {
              if ((size /= 4) == 0) {
                throw e;
              }
            }
          }
        } catch (OutOfMemoryError e) {
          if (args[0].equals("keep")) {
            throw e;
          }
          // Long enough for the runtime's threads to meet the full heap.
          for (long start = System.nanoTime(); System.nanoTime() - start < 1_500_000_000L; ) {
            Thread.sleep(10);
          }
          kept = null;
        }
        System.out.println("alive " + own.getFirst().isAlive());
        for (int i = 0; i < MESSAGES; i++) {
          job.receive(new long[100], 0, 0);
        }
      }
      job.barrier();
    }
  }

  @Test
  void aHeapLimitInTheEnvironmentHolds() {
    Result result = mca.env("JAVA_TOOL_OPTIONS", "-XX:MaxHeapSize=80m").run("rank", Heap.class);
    assertThat(Integer.parseInt(result.assertSuccess().value("heap"))).isBetween(60, 80);
  }

  @Test
  void theHeapsOfAHostFitItsMemoryTogether() {
    long alone = Long.parseLong(mca.run("run", Heap.class).assertSuccess().value("heap"));
    List<Long> shares =
        mca.run("run", "-n", 6, "-J-DPARAMS=1", Heap.class)
            .assertSuccess()
            .out()
            .lines()
            .map(line -> Long.valueOf(line.substring("heap ".length())))
            .toList();
    assertThat(shares).hasSize(6).allMatch(share -> share > alone * 0.45 && share < alone * 0.55);
  }

  @Test
  void theMessageNamesTheRealCause() {
    assertThat(mca.run("run", "-n", 2, "-J-Xmx48m", Heap.class, "keep").assertStatus(1).err())
        .contains("rank 1", "OutOfMemoryError")
        .doesNotContain("returning from main");
    assertThat(mca.run("run", "-n", 2, Heap.class, 256).assertStatus(1).err())
        .isEqualTo("mca: rank 1 exited with status 256\n");
  }

  @Test
  void afterAFullHeapTheJobGoesOnWholeOrStopsWithTheCause() {
    Result result = mca.run("run", "-n", 2, "-J-Xmx48m", Heap.class, "free");
    if (result.status() == 0) {
      assertThat(result.err()).isEmpty();
      assertThat(result.value("alive")).isEqualTo("true");
    } else {
      assertThat(result.err()).contains("mca: ", "OutOfMemoryError");
    }
  }
}

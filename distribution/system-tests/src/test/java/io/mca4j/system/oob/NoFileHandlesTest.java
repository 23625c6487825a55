package io.mca4j.system.oob;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A rank that has used up its file handles is asked for a link. */
final class NoFileHandlesTest {
  @RegisterExtension final Mca mca = new Mca();

  /** Rank 1 holds every handle until the file "release" appears, and rank 0 sends meanwhile. */
  public static final class Program {
    private Program() {}

    public static void main(String[] args) throws Exception {
      Job job = Job.current();
      int[] value = {7};
      if (job.rank() == 0) {
        awaitFile("exhausted", () -> {});
        job.send(value, 1, 0);
        job.receive(value, 1, 0);
        System.out.println("answer " + value[0]);
        return;
      }
      List<FileInputStream> handles = new ArrayList<>();
      // Again and again, since the JVM's own threads open and close files.
      awaitFile(
          "release",
          () -> {
            try {
              while (true) {
                handles.add(new FileInputStream("/dev/null"));
              }
            } catch (IOException noneLeft) {
              boolean _ = new File("exhausted").mkdir();
            }
          });
      for (FileInputStream handle : handles) {
        handle.close();
      }
      job.receive(value, 0, 0);
      job.send(new int[] {value[0] + 1}, 0, 0);
    }

    private static void awaitFile(String name, Runnable meanwhile) throws InterruptedException {
      while (!new File(name).exists()) {
        meanwhile.run();
        Thread.sleep(10);
      }
    }
  }

  private Running start(String oob) {
    return mca.startProgram(
        List.of("sh", "-c", "ulimit -n 400 && exec \"$0\" \"$@\""),
        List.of(Mca.SCRIPT, "run", "-n", 2, "--mca", "oob", oob, Program.class));
  }

  @Test
  void smTellsThePeerWhyItCannotAccept() {
    assertThat(start("sm").awaitExit().assertStatus(1).err())
        .contains("Rank 0 cannot reach rank 1", "could not accept", "too many open files");
  }

  @Test
  void tcpSaysWhyItCannotAcceptAndGoesOnWhenItCan() {
    Running job = start("tcp").awaitErr("rank 1 cannot accept a connection");
    mca.write("release", "");
    assertThat(job.awaitExit().assertSuccess().value("answer")).isEqualTo("8");
    assertThat(job.err()).containsOnlyOnce("Too many open files").contains("ulimit -n");
  }
}

package io.mca4j.system.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A compressing btrfs, where zeros take no room and each rewrite of a page takes more. */
final class FullDiskTest {
  private static final List<String> ON_BTRFS =
      List.of(
          "unshare",
          "--mount",
          "sh",
          "-c",
          "mkdir -p disk && truncate -s 128M image && mkfs.btrfs -qf image >/dev/null"
              + " && mount -o loop,compress-force image disk && exec \"$0\" \"$@\"");

  @RegisterExtension final Mca mca = new Mca();

  /** Maps its files, has the disk filled, and sends what cannot be compressed. */
  public static final class Program {
    private Program() {}

    public static void main(String[] args) throws Exception {
      Job job = Job.current();
      var random = new SplittableRandom(1);
      byte[] bytes = new byte[30_000];
      for (int round = 0; round < 1000; round++) {
        if (job.rank() == 0 && round == 100) {
          String fill =
              "for i in 1 2 3; do sync -f disk; cat /dev/urandom >>disk/filler; done; while head -c 4096 /dev/urandom >>disk/filler; do sync -f disk; done";
          new ProcessBuilder("sh", "-c", fill).start().waitFor();
        }
        random.nextBytes(bytes);
        if (job.rank() == round % 2) {
          job.send(bytes, 1 - job.rank(), 0);
        } else {
          job.receive(bytes, 1 - job.rank(), 0);
        }
      }
      if (job.rank() == 0) {
        System.out.println("done");
      }
    }
  }

  @BeforeEach
  void requireBtrfs() {
    mca.env("PATH", System.getenv("PATH") + ":/usr/sbin:/sbin");
    Result trial = mca.startProgram(ON_BTRFS, "true").awaitExit();
    assumeTrue(trial.status() == 0, "this user cannot mount a btrfs image: " + trial.err());
  }

  private Result run(Object... options) {
    return mca.startProgram(ON_BTRFS, Mca.SCRIPT, "run", "-n", 2, List.of(options), Program.class)
        .closeInput()
        .awaitExit();
  }

  @Test
  void theLogStopsTheJobWithTheReason() {
    Result result =
        run(
            List.of("--mca", "vprotocol", "pessimist"),
            List.of("--mca", "vprotocol_pessimist_dir", mca.dir().resolve("disk/logs")));
    assertThat(result.assertStatus(1).err())
        .contains("cannot write the log", "space left", "vprotocol_pessimist_dir")
        .doesNotContain("\tat ", "SIGBUS", "InternalError");
  }

  @Test
  void ringsThatWereMadeGoOnWorking() {
    Result result =
        run("--mca", "oob", "sm", "--mca", "oob_sm_backing_directory", mca.dir().resolve("disk"));
    assertThat(result.assertSuccess().lines()).containsExactly("done");
  }
}

package io.mca4j.system.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class TopTest {
  @RegisterExtension final Mca mca = new Mca();

  /** Rank 0 sends and works, while rank 1 waits in a collective. */
  public static final class Uneven {
    public static void main(String[] args) throws InterruptedException {
      Job job = Job.current();
      job.barrier();
      int sent = 0;
      for (; job.rank() == 0 && !Files.exists(Path.of("end")); sent++) {
        job.send(new byte[100], 1, 0);
        Thread.sleep(50);
        System.out.println("sent " + sent);
      }
      for (int left = job.allReduce(sent, Reduction.SUM); job.rank() == 1 && left > 0; left--) {
        job.receive(new byte[100], 0, 0);
      }
    }
  }

  @Test
  void showsWhoComputesAndWhoWaits() {
    assertThat(mca.run("top").assertStatus(1).err()).contains("No job");
    Running job = mca.start("run", "-n", 2, "--name", "j", Uneven.class).awaitOut("sent 9");
    JsonArray ranks =
        JsonParser.parseString(mca.run("top", "--job", "j", "--json").assertSuccess().out())
            .getAsJsonObject()
            .getAsJsonArray("ranks");
    JsonObject working = ranks.get(0).getAsJsonObject();
    JsonObject waiting = ranks.get(1).getAsJsonObject();
    assertThat(working.has("call")).isTrue();
    assertThat(working.get("sentBytesPerSecond").getAsLong()).isPositive();
    assertThat(waiting.get("call").getAsString()).isEqualTo("allReduce");
    assertThat(waiting.get("site").getAsString()).startsWith("TopTest.java:");
    assertThat(waiting.get("callMs").getAsLong()).isPositive();
    assertThat(waiting.get("held").getAsLong()).isGreaterThanOrEqualTo(9);
    assertThat(waiting.get("waitingPercent").getAsInt())
        .isGreaterThan(working.get("waitingPercent").getAsInt());
    assertThat(waiting.get("transports").toString()).isEqualTo("[\"sm\"]");
    assertThat(waiting.get("residentBytes").getAsLong()).isGreaterThan(1 << 20);
    assertThat(mca.shell("j", 1, "mca:top").assertSuccess().out())
        .containsPattern("(?m)^1 +allReduce ");
    mca.write("end", "");
    assertThat(job.awaitExit().assertSuccess().err()).isEmpty();
  }
}

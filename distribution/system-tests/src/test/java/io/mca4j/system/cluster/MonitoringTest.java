package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.mca4j.job.Job;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import io.mca4j.system.cluster.Hosts.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Deadlocks and traces under a launcher that is not ours. */
class MonitoringTest {
  @RegisterExtension final Mca mca = new Mca();

  /** Both ranks send a long message first. */
  public static final class SendFirst {
    public static void main(String[] args) {
      Job job = Job.current();
      job.send(new byte[1 << 20], 1 - job.rank(), 5);
    }
  }

  /** The ranks meet often enough for their clocks to be measured. */
  public static final class Barriers {
    static final int COUNT = 20;

    public static void main(String[] args) throws InterruptedException {
      for (int i = 0; i < COUNT; i++) {
        Job.current().barrier();
        Thread.sleep(20);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDeadlockAcrossHostsEndsTheJob(Launcher launcher) throws IOException {
    try (Hosts hosts = new Hosts(mca, 2)) {
      assertThat(hosts.launch(launcher, 1, SendFirst.class).awaitExit().assertStatus(1).err())
          .containsPattern("rank 1: send at MonitoringTest.java:\\d+ waits for a send")
          .contains("Cycle: rank 0 -> rank 1 -> rank 0");
    }
  }

  /** The supervisors began to wait earlier, so a report of theirs would come first. */
  @Test
  void threadsOnAnotherRankThanZeroMakeItAWarningAndSupervisorsGetNone() throws IOException {
    try (Hosts hosts = new Hosts(mca, 1)) {
      Running job =
          hosts.start(
              hosts.launcher(Launcher.HYDRA, 1),
              List.of(Mca.SCRIPT, "rank", "-J-Xmx200m", SendFirst.class),
              List.of(":", "-n", 1),
              List.of(Mca.SCRIPT, "rank", "-J-Xmx200m"),
              List.of("--mca", "mca_thread_multiple", "true", SendFirst.class));
      assertThat(job.awaitErr("Start the receive first").err())
          .containsOnlyOnce("deadlock")
          .contains("warning: possible deadlock");
    }
  }

  @Test
  void aTraceHasTheCallsOfBothHostsOnOneClock() throws IOException {
    try (Hosts hosts = new Hosts(mca, 2)) {
      Result result =
          hosts.launch(Launcher.HYDRA, 1, "--trace", "t.json", Barriers.class).awaitExit();
      assertThat(result.assertSuccess().err()).doesNotContain("warning");
    }
    String text = Files.readString(mca.dir().resolve("t.json"));
    assertThat(text).contains("rank 0 on node1", "rank 1 on node2", "\"ph\":\"f\"");
    List<List<JsonObject>> barriers = List.of(new ArrayList<>(), new ArrayList<>());
    for (JsonElement element :
        JsonParser.parseString(text).getAsJsonObject().getAsJsonArray("traceEvents")) {
      JsonObject event = element.getAsJsonObject();
      if (event.get("name").getAsString().equals("barrier")) {
        barriers.get(event.get("pid").getAsInt()).add(event);
      }
    }
    assertThat(barriers).allSatisfy(calls -> assertThat(calls).hasSize(Barriers.COUNT));
    // No rank leaves a barrier before the other has left the one before it.
    for (int rank = 0; rank < 2; rank++) {
      for (int i = 1; i < Barriers.COUNT; i++) {
        assertThat(end(barriers.get(rank).get(i)))
            .isGreaterThan(end(barriers.get(1 - rank).get(i - 1)));
      }
    }
  }

  private static double end(JsonObject call) {
    return call.get("ts").getAsDouble() + call.get("dur").getAsDouble();
  }
}

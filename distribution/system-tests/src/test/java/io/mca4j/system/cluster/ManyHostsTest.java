package io.mca4j.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.osgi.Jar;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import io.mca4j.system.cluster.Hosts.Launcher;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(600)
class ManyHostsTest {
  private static final List<String> LOGGED = List.of("--mca=vprotocol", "pessimist");

  @RegisterExtension final Mca mca = new Mca();

  /** Waits until {@link Chatter} has done a whole round. */
  private void awaitRound(Running job) {
    Path mark = mca.write("mark", "");
    job.awaitThat("a round", () -> !Files.exists(mark));
  }

  /** Each side of a partition misses the other, and the first to say so ends the job. */
  private static Running awaitSilence(Running job) {
    Pattern report = Pattern.compile("(rank 0 on node1|rank 1 on node2) has gone silent");
    return job.awaitThat("a report of the silent peer", () -> report.matcher(job.err()).find());
  }

  private void stop(Running job) {
    mca.write("stop", "");
    assertThat(Long.parseLong(job.awaitExit().assertSuccess().value("rounds"))).isPositive();
  }

  @Test
  void messagesSurviveResetsAPartitionAndAnUpgrade() throws Exception {
    try (Hosts hosts = new Hosts(mca, 3)) {
      hosts.requireResets();
      Running job = hosts.launch(Launcher.HYDRA, 2, Chatter.class);
      awaitRound(job);
      assertThat(hosts.ranks(2)).extracting(Mca.RankRow::rank).containsExactly(2, 3);
      assertThat(hosts.listeners(2))
          .isNotEmpty()
          .allMatch(address -> address.matches("(10.77.0.2|172.17.0.1|\\[fd77::2]):50[01][0-9]"));
      assertThat(hosts.shell(1, "--rank", 5, "-c", "mca:peers").out())
          .containsPattern("4 +node3 +\\S+ +sm ")
          .containsPattern("0 +node1 +\\S+ +tcp ");
      disturb(hosts, () -> awaitRound(job));
      stop(job);
    }
  }

  @Test
  void killedRanksComeBackWithoutTheLauncherNoticing() throws Exception {
    try (Hosts hosts = new Hosts(mca, 3)) {
      Running job =
          hosts.launch(
              Launcher.MPIRUN,
              1,
              LOGGED,
              "--mca=oob_tcp_if_exclude",
              "docker0,fd77::/64",
              Chatter.class);
      awaitRound(job);
      assertThat(hosts.listeners(3))
          .isNotEmpty()
          .allMatch(address -> address.startsWith("10.77.0.3:"));
      List<Long> pids = List.of(hosts.ranks(2).getFirst().pid(), hosts.ranks(3).getFirst().pid());
      pids.forEach(pid -> hosts.signal("KILL", pid));
      awaitRound(job);
      awaitRound(job);
      assertThat(hosts.ranks(3).getFirst().restarts()).isEqualTo(1);
      stop(job);
      assertThat(job.err()).containsPattern("rank 1 .*SIGKILL").containsPattern("rank 2 .*SIGKILL");
    }
  }

  @Test
  void aStoppedRankIsWaitedForButASilentHostIsNamed() throws Exception {
    try (Hosts hosts = new Hosts(mca, 2)) {
      Running job =
          hosts.launch(Launcher.HYDRA, 1, "--mca", "oob_tcp_peer_timeout", "4s", Chatter.class);
      awaitRound(job);
      long pid = hosts.ranks(2).getFirst().pid();
      hosts.signal("STOP", pid);
      Thread.sleep(Duration.ofSeconds(5));
      hosts.signal("CONT", pid);
      awaitRound(job);
      awaitRound(job);
      hosts.plug(2, false);
      awaitSilence(job);
    }
  }

  @ParameterizedTest
  @CsvSource({"HYDRA, false", "MPIRUN, true"})
  void streamHarmsNoMessage(Launcher launcher, boolean logged) throws Exception {
    try (Hosts hosts = new Hosts(mca, 3)) {
      hosts.requireResets();
      Running job =
          hosts.launch(
              launcher,
              2,
              logged ? LOGGED : List.of(),
              "stream",
              Integer.getInteger("stream.seconds", 60));
      job.awaitThat(
          "links between the hosts",
          () ->
              hosts
                  .on(2, Mca.SCRIPT, "shell", "--job", "j", "--rank", 2, "-c", "mca:peers")
                  .out()
                  .matches("(?s).*node3 +\\S+ +tcp +0 +[1-9].*"));
      disturb(hosts, () -> assertThat(job.isAlive()).as("%s", job).isTrue());
      if (logged) {
        hosts.signal("KILL", hosts.ranks(1).getFirst().pid());
        job.awaitErr("restart 1 of");
      }
      Result result = job.awaitExit(Duration.ofMinutes(5)).assertSuccess();
      assertThat(Stream.of("lost", "duplicated", "reordered", "corrupt").map(result::value))
          .containsOnly("0");
      assertThat(result.value("received")).isEqualTo(result.value("sent")).isNotEqualTo("0");
    }
  }

  @Test
  void aSilentHostEndsASupervisedJob() throws Exception {
    try (Hosts hosts = new Hosts(mca, 2)) {
      Running job =
          hosts.launch(
              Launcher.HYDRA, 1, LOGGED, "--mca", "oob_tcp_peer_timeout", "4s", Chatter.class);
      awaitRound(job);
      hosts.plug(2, false);
      awaitSilence(job).awaitErr("ends the job with status 1");
    }
  }

  private void disturb(Hosts hosts, Runnable between) throws Exception {
    assertThat(hosts.reset(1)).isPositive();
    for (int host : List.of(2, 3, 1)) {
      between.run();
      hosts.reset(host);
    }
    between.run();
    hosts.plug(2, false);
    hosts.reset(3);
    Thread.sleep(Duration.ofSeconds(3));
    hosts.plug(2, true);
    between.run();
    assertThat(hosts.shell(2, "--rank", 0, "-c", "mca:stats oob").out())
        .containsPattern("resumes +[1-9]");

    // Only node2 has the jar.
    Path jar = mca.dir().resolve("local/tcp.jar");
    hosts.on(2, "mv", newerTcp(), jar).assertSuccess();
    hosts.shell(2, "-c", "mca:deploy " + jar);
    between.run();
    assertThat(hosts.shell(3, "-c", "mca:components oob").lines())
        .filteredOn(line -> line.matches(".*tcp +99.0.0 +active.*"))
        .hasSize(6);
  }

  private Path newerTcp() throws Exception {
    Path newer = mca.dir().resolve("tcp.jar");
    try (Stream<Path> bundles = Files.list(Mca.INSTALLATION.resolve("bundles"));
        Jar jar =
            new Jar(
                bundles
                    .filter(file -> file.getFileName().toString().contains("tcp"))
                    .findAny()
                    .orElseThrow()
                    .toFile())) {
      jar.getManifest().getMainAttributes().putValue("Bundle-Version", "99.0.0");
      jar.write(newer.toFile());
    }
    return newer;
  }
}

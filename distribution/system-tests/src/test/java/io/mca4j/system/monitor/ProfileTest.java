package io.mca4j.system.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.mca4j.system.Mca;
import io.mca4j.system.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class ProfileTest {
  private static final List<String> BOTH = List.of("--profile", "p.html", "--trace", "t.json");

  @RegisterExtension final Mca mca = new Mca();

  private String page() throws IOException {
    return Files.readString(mca.dir().resolve("p.html"));
  }

  static List<JsonObject> events(Path trace, String phase) throws IOException {
    return JsonParser.parseString(Files.readString(trace))
        .getAsJsonObject()
        .getAsJsonArray("traceEvents")
        .asList()
        .stream()
        .map(JsonElement::getAsJsonObject)
        .filter(event -> event.get("ph").getAsString().equals(phase))
        .toList();
  }

  private List<JsonObject> events(String phase) throws IOException {
    return events(mca.dir().resolve("t.json"), phase);
  }

  private static String name(JsonObject event) {
    return event.get("name").getAsString();
  }

  @Test
  void thePageNamesTheSlowRankAndTheTraceJoinsEachMessage() throws IOException {
    mca.run("run", "-n", 3, BOTH, Lopsided.class, ".").assertSuccess();
    assertThat(page())
        .containsPattern(
            "<h1>Rank 2 holds the job up: .* in allReduce at Lopsided.java:23\\.</h1>");
    List<JsonObject> calls = events("X");
    assertThat(
            calls.stream()
                .filter(call -> name(call).equals("allReduce"))
                .collect(
                    Collectors.groupingBy(
                        call -> call.get("pid").getAsInt(), Collectors.counting())))
        .isEqualTo(Map.of(0, 20L, 1, 20L, 2, 20L));
    List<JsonObject> sends = events("s");
    assertThat(sends).hasSizeGreaterThan(3 * Lopsided.STEPS).hasSameSizeAs(events("f"));
    assertThat(sends).allMatch(send -> calls.stream().anyMatch(call -> encloses(call, send)));
    try (Stream<Path> files = Files.list(mca.dir())) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .containsExactlyInAnyOrder("p.html", "t.json");
    }
  }

  private static boolean encloses(JsonObject call, JsonObject event) {
    double after = event.get("ts").getAsDouble() - call.get("ts").getAsDouble();
    return call.get("pid").equals(event.get("pid"))
        && call.get("tid").equals(event.get("tid"))
        && after >= 0
        && after <= call.get("dur").getAsDouble();
  }

  @Test
  void swapsAndRestartsAreMarked() throws IOException {
    Running job =
        mca.start(
                "run",
                "-n",
                2,
                "--name",
                "j",
                "--mca",
                "vprotocol",
                "pessimist",
                BOTH,
                Erratic.class,
                1,
                5,
                "end")
            .awaitOut("phase 5");
    mca.shell("j", "mca:swap oob tcp").assertSuccess();
    mca.kill("j", 1);
    mca.write("end", "");
    job.awaitExit().assertSuccess();
    assertThat(page()).contains("oob: new work goes to tcp", "on rank 1: restart 1");
    assertThat(events("i").stream().map(ProfileTest::name))
        .contains("restart 1")
        .anyMatch(name -> name.contains("goes to tcp"));
  }

  @Test
  void aKilledJobLeavesBothFilesWithItsLastCalls() throws IOException {
    Running job =
        mca.start("run", "-n", 2, "--name", "j", BOTH, Lopsided.class, "never").awaitOut("step 5");
    mca.signal("STOP", mca.pid("j", 1));
    job.awaitThat(
        "a long wait",
        () -> mca.shell("j", 0, "mca:top").out().matches("(?s).* allReduce +[1-9].*"));
    mca.kill("j", 1);
    job.awaitExit().assertStatus(137);
    assertThat(page()).contains("did not end well", "allReduce at Lopsided.java:23");
    assertThat(events("X").stream().map(call -> call.get("pid").getAsInt())).contains(0, 1);
  }

  @Test
  void aLongTraceSaysWhatItDropped() throws IOException {
    Path program =
        mca.write(
            "Many.java",
            "void main() { for (int i = 0; i < 1_000_007; i++) io.mca4j.job.Job.current().barrier(); }");
    assertThat(mca.run("run", "--trace", "t.json", program).assertSuccess().err())
        .contains("first 1,000,000 calls", "7 later ones were dropped");
    assertThat(Files.size(mca.dir().resolve("t.json"))).isLessThan(150_000_000);
  }

  @Test
  void aBadPathIsRefusedBeforeTheJobStarts() {
    mca.run("run", "--profile", "absent/p.html", "ring", 1)
        .assertRefused("--profile absent/p.html");
    mca.run("run", "--trace", "A.java", "ring", 1).assertRefused("takes the file to write");
    mca.run("run", "--trace", "x", "--profile", "./x", "ring", 1).assertRefused("both name");
  }

  @Test
  void aBrowserShowsTheProgramsTextAsText() {
    assumeTrue(
        mca.startProgram("sh", "-c", "command -v chromium").awaitExit().status() == 0,
        "chromium is not installed");
    String text = "</title></code><script>document.title='ran'</script><b id=\"x\">%s&amp;";
    mca.run("run", "-n", 2, "--profile", "p.html", Lopsided.class, ".", text).assertSuccess();
    String dom =
        mca.startProgram(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "root".equals(System.getProperty("user.name"))
                    ? List.of("--no-sandbox")
                    : List.of(),
                "--user-data-dir=" + mca.home(),
                "--dump-dom",
                mca.dir().resolve("p.html").toUri())
            .awaitExit()
            .assertSuccess()
            .out();
    assertThat(dom)
        .contains("<h1>Rank 1 holds", "&lt;script&gt;", "%s&amp;amp;</code>", "<svg")
        .doesNotContain("<script", "<b id", "http:", "https:");
  }
}

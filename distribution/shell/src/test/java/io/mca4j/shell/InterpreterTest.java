package io.mca4j.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.mca4j.framework.FrameworkInfo;
import io.mca4j.framework.McaException;
import io.mca4j.framework.Policy;
import io.mca4j.framework.admin.Change;
import io.mca4j.framework.admin.FrameworkState;
import io.mca4j.framework.admin.LogEntry;
import io.mca4j.framework.admin.ParameterState;
import io.mca4j.framework.admin.Selector;
import io.mca4j.shell.relay.ClientFiles;
import io.mca4j.shell.wire.Reply;
import io.mca4j.shell.wire.Request;
import io.mca4j.shell.wire.Wire;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.felix.gogo.runtime.CommandProcessorImpl;
import org.apache.felix.gogo.runtime.threadio.ThreadIOImpl;
import org.apache.felix.service.command.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands in a real Gogo, with a selector that only records what it is asked. */
class InterpreterTest {
  private final ThreadIOImpl streams = new ThreadIOImpl();
  private final CommandProcessorImpl gogo = new CommandProcessorImpl(streams);
  private final Recorder selector = new Recorder();
  private Interpreter interpreter =
      new Interpreter(gogo, _ -> {}, () -> Optional.of(selector), Duration.ofMinutes(1));

  @TempDir Path folder;

  private static final class Recorder implements Selector {
    final List<String> calls = new CopyOnWriteArrayList<>();
    volatile Path deployed;

    @Override
    public void awaitReady(Duration timeout) {}

    @Override
    public void awaitActivated(Duration timeout) {}

    @Override
    public List<FrameworkState> frameworks() {
      return List.of(
          new FrameworkState(
              new FrameworkInfo("net", "Moves bytes.", Policy.MANY, true, List.of()),
              "1.0.0",
              List.of(),
              Map.of(),
              Map.of("sent", 3L)));
    }

    @Override
    public List<ParameterState> parameters() {
      return List.of();
    }

    @Override
    public List<String> warnings() {
      return List.of();
    }

    @Override
    public List<LogEntry> log() {
      return List.of();
    }

    @Override
    public Change set(String key, String value) {
      calls.add(value);
      return new Change(List.of("set " + key), Duration.ofMillis(2));
    }

    @Override
    public Change swap(String framework, String component) {
      throw new McaException(component + " is filtered out.");
    }

    @Override
    public Change undeploy(String name) {
      return set("undeploy", name);
    }

    @Override
    public Change deploy(Path jar) {
      deployed = jar;
      try {
        throw new McaException(jar + " holds only " + Files.readString(jar));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @BeforeEach
  void start() {
    streams.start();
    gogo.addCommand("mca", new McaCommands(selector, null));
  }

  @AfterEach
  void stop() {
    streams.stop();
  }

  private Reply ask(Request.Kind kind, String session, String text, ClientFiles files) {
    return interpreter.answer(
        new Request(kind, session, folder.toString(), text, List.of(0)), files);
  }

  private Reply run(String command) {
    return ask(Request.Kind.RUN, "s", command, null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "010",
        "5d",
        "1.50",
        "1e3",
        "+7",
        "-1",
        "0x10",
        "4f",
        "true",
        "^sm",
        "^sm,tcp",
        "10.0.0.0/8",
        "a:b",
        "99999999999999999999"
      })
  void aValueReachesTheSelectorAsItWasTyped(String value) {
    assertThat(run("mca:set key " + value))
        .isEqualTo(new Reply(0, true, "set key\nDone in 2.0 ms.\n", ""));
    assertThat(selector.calls).containsExactly(value);
  }

  @Test
  void quotesKeepBlanksAndAllowAnEmptyValue() {
    assertThat(run("set key 'a $b'; set key ''; set key 'null'").ok()).isTrue();
    assertThat(selector.calls).containsExactly("a $b", "", "null");
  }

  @Test
  void mistakesGetOnePlainLine() {
    assertThat(run("mca:swap net"))
        .isEqualTo(Reply.failure(0, "Usage: mca:swap FRAMEWORK COMPONENT"));
    assertThat(run("mca:deploy my pool.jar"))
        .isEqualTo(Reply.failure(0, "Usage: mca:deploy JAR (quote a path that has blanks)"));
    assertThat(run("mca:swap net slow")).isEqualTo(Reply.failure(0, "slow is filtered out."));
    assertThat(run("mca:explain nett"))
        .isEqualTo(Reply.failure(0, "There is no framework 'nett'. The frameworks are: net."));
    assertThat(run("nosuch"))
        .isEqualTo(Reply.failure(0, "Command not found: nosuch. Type help for a list."));
    assertThat(run("mca:set key $unset").err()).contains("unset variable");
    assertThat(run("mca:set key 'open").err()).startsWith(Reply.INCOMPLETE);
    assertThat(selector.calls).isEmpty();
  }

  @Test
  void everyCommandOfALineIsShownInAlignedColumns() {
    assertThat(run("stats; stats net").out())
        .isEqualTo(
            "FRAMEWORK  COMPONENT  COUNTER  VALUE\nnet        base       sent     3\n".repeat(2));
  }

  @Test
  void variablesLastForOneClientUntilItLeaves() {
    run("v = kept");
    assertThat(run("$v").out()).isEqualTo("kept\n");
    assertThat(ask(Request.Kind.RUN, "other", "$v", null).out()).isEmpty();
    ask(Request.Kind.FORGET, "s", "", null);
    assertThat(run("$v").out()).isEmpty();
  }

  @Test
  void aRelativeJarIsInTheClientsFolder() throws IOException {
    Files.writeString(folder.resolve("a.jar"), "local");
    assertThat(run("mca:deploy a.jar").err()).isEqualTo(folder + "/a.jar holds only local\n");
  }

  @Test
  void aRelayedDeployUsesACopyOfTheClientsJarAndRemovesIt() {
    Reply reply =
        ask(
            Request.Kind.RUN,
            "",
            "mca:deploy a.jar",
            path -> path.getBytes(StandardCharsets.UTF_8));
    assertThat(reply.err()).isEqualTo(folder + "/a.jar holds only " + folder + "/a.jar\n");
    assertThat(selector.deployed.getParent()).doesNotExist();
  }

  @Test
  void tooMuchOutputIsCutOffAndFails() {
    gogo.addCommand("test", (Function) (_, _) -> "x".repeat(Wire.MAX_OUTPUT_BYTES + 1), "flood");
    Reply reply = run("flood");
    assertThat(reply.out().length()).isEqualTo(Wire.MAX_OUTPUT_BYTES);
    assertThat(reply.ok()).isFalse();
    assertThat(reply.err()).contains("cut off");
  }

  @Test
  void aCommandThatHangsIsInterrupted() {
    interpreter = new Interpreter(gogo, _ -> {}, Optional::empty, Duration.ofMillis(200));
    gogo.addCommand(
        "test", (Function) (_, _) -> new CountDownLatch(1).await(1, TimeUnit.DAYS), "hang");
    assertThat(run("hang").err()).contains("did not finish");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().contains("hang")));
  }

  @Test
  void overlappingCommandsKeepTheirOutputAndTheApplicationItsStream() throws InterruptedException {
    var entered = List.of(new CountDownLatch(1), new CountDownLatch(1));
    var released = List.of(new CountDownLatch(1), new CountDownLatch(1));
    gogo.addCommand(
        "test",
        (Function)
            (_, words) -> {
              int client = Integer.parseInt(words.getFirst().toString());
              entered.get(client).countDown();
              released.get(client).await();
              System.out.println("client " + client);
              return null;
            },
        "hold");
    var own = new PrintStream(OutputStream.nullOutputStream());
    PrintStream before = System.out;
    System.setOut(own);
    try (ExecutorService clients = Executors.newCachedThreadPool()) {
      var first = CompletableFuture.supplyAsync(() -> run("hold 0"), clients);
      entered.get(0).await();
      var second = CompletableFuture.supplyAsync(() -> run("hold 1"), clients);
      entered.get(1).await();
      released.get(0).countDown();
      first.join();
      released.get(1).countDown();

      assertThat(first.join().out() + second.join().out()).isEqualTo("client 0\nclient 1\n");
      assertThat(System.out).isSameAs(own);
    } finally {
      System.setOut(before);
    }
  }

  @Test
  void completionOffersCommandsAndThenTheirArguments() {
    assertThat(ask(Request.Kind.COMPLETE, "", "", null).out().lines()).contains("mca:swap", "swap");
    assertThat(ask(Request.Kind.COMPLETE, "", "mca:explain", null).out()).isEqualTo("net");
  }
}

package io.mca4j.system.shell;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.mca4j.system.Bundles;
import io.mca4j.system.Mca;
import io.mca4j.system.Result;
import io.mca4j.system.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class NewContainerShellTest {
  @RegisterExtension final Mca mca = new Mca();

  @Test
  void felixsOwnCommandsWorkFromAPipeWithNoPrompt() {
    Result result =
        mca.start("shell")
            .input(
                """
                \uFEFF# saved on Windows\r
                lb\r
                scr:list
                inspect capability service io.mca4j.shell
                help
                help mca:swap
                show = {
                  mca:components oob
                }
                stop io.mca4j.oob.sm
                show
                exit
                nosuch
                """)
            .closeInput()
            .awaitExit()
            .assertSuccess();
    assertThat(result.out())
        .startsWith("START LEVEL")
        .contains(
            "mca4j Selector",
            "io.mca4j.shell.McaCommands in bundle",
            "osgi.command.scope = mca",
            "FRAMEWORK COMPONENT")
        .containsPattern("oob +tcp +\\S+ +active")
        .doesNotContainPattern("oob +sm +\\S+ +active")
        .doesNotContain("mca> ");
    assertThat(result.lines())
        .contains(
            "mca:frameworks",
            "mca:components",
            "mca:explain",
            "mca:params",
            "mca:set",
            "mca:swap",
            "mca:deploy",
            "mca:peers",
            "mca:stats");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void aScriptGoesOnAfterAFailureAndEndsWith1() {
    Result result =
        mca.start("shell", "--mca", "oob", "sm")
            .input(
                "mca:swap oob tcp\nmca:set mpool_slab_priority high\nstop 9999\nmca:params slab_prio\nlb 'open")
            .closeInput()
            .awaitExit()
            .assertStatus(1);
    assertThat(result.err())
        .contains("oob=sm", "is not an int", "no single bundle", "not complete")
        .doesNotContain("\tat ");
    assertThat(result.out()).containsPattern("mpool_slab_priority +50 ");
  }

  @Test
  void pipesNamesAndTheLogWorkAsInGogosConsole() {
    mca.write("notes.txt", "one\ntwo; three\n");
    Bundles.reversion(Bundles.shipped("oob-tcp"), "7.0.0", mca.dir().resolve("tcp.jar"));
    Result result =
        mca.start("shell")
            .input(
                """
        lb sm; mca:frameworks
        x = 'a;b'; echo $x c
        cat notes.txt | grep -in THREE
        lb -s | grep -c mca4j.oob.tcp
        update tcp; update tcp tcp.jar; stop sm; start sm
        mca:deploy tcp.jar; mca:undeploy oob tcp
        mca:all mca:set mpool_slab_priority 51
        mca:components wireup
        log 100
        """)
            .closeInput()
            .awaitExit()
            .assertSuccess();

    assertThat(result.out())
        .contains(
            "mca4j oob sm",
            "FRAMEWORK",
            "undeployed io.mca4j.oob.tcp 7.0.0",
            "[rank 0] mpool_slab_priority = 51",
            "INFO updated io.mca4j.oob.tcp",
            "INFO started io.mca4j.oob.sm")
        .containsPattern("direct .* declined .* wireup_direct_address is not set");
    assertThat(result.lines())
        .containsSubsequence("a;b c", "2:two; three", "1")
        .doesNotContain("a;b");
  }

  @Test
  void eachFailureOfFelixsOwnCommandsCountsAndNoneShowsAFilter() {
    Bundles.withHeaders(
        Bundles.shipped("oob-tcp"),
        Map.of("Import-Package", "no.such;version=\"[1,2)\""),
        mca.dir().resolve("bad.jar"));
    List<String> commands =
        List.of(
            "start 999",
            "start nosuch",
            "install nosuch.jar",
            "inspect foo bar 1",
            "lb nosuch",
            "help nosuch",
            "scr:disable nosuch",
            "bundlelevel 999",
            "cat nosuch | grep x",
            "echo a | grep b",
            "grep --bogus a",
            "log bogus",
            "mca:undeploy nosuch",
            "mca:on 5 lb",
            "update tcp bad.jar; start tcp");
    Result result =
        mca.start("shell")
            .input(String.join("\n", commands) + "\n")
            .closeInput()
            .awaitExit()
            .assertStatus(1);

    assertThat(result.err().lines().filter(line -> line.startsWith("mca: the command failed")))
        .as(result.toString())
        .hasSameSizeAs(commands);
    assertThat(result.err())
        .contains("it needs the package no.such, version 1.0.0 or later and below 2.0.0")
        .doesNotContain("(&", "osgi.wiring");
  }

  @Test
  void emptyInputEndsTheShellSilently() {
    Result result = mca.run("shell").assertSuccess();
    assertThat(result.out() + result.err()).isEmpty();
  }

  @Test
  void aTerminalHasCompletionAndHistory() {
    assumeTrue(
        Files.isExecutable(Path.of("/usr/bin/script")),
        "a pseudo-terminal needs util-linux's script");
    Running shell =
        mca.env("TERM", "xterm")
            .env("MCA", Mca.SCRIPT.toString())
            .startProgram(
                "script", "-qefc", "stty rows 50 cols 200; exec \"$MCA\" shell", "/dev/null")
            .awaitOut("mca> ");
    shell.input("mca:expl\tvpro\t\r").awaitOut("vprotocol selects one");
    shell.awaitThat(
        "the next prompt",
        () -> shell.out().lastIndexOf("mca> ") > shell.out().indexOf("vprotocol selects one"));
    // Ctrl-P recalls the line.
    shell
        .input("\u0010\r")
        .awaitThat(
            "a second answer", () -> shell.out().split("vprotocol selects one", -1).length == 3);
    shell.input("exit\r").awaitExit().assertSuccess();
    assertThat(mca.home().resolve(".mca4j/shell-history"))
        .content()
        .contains("mca:explain vprotocol");
  }
}

package io.mca4j.vprotocol.pessimist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.ParameterException;
import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Interceptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class NamedFolderTest {
  @TempDir Path folder;
  private final List<Pessimist> modules = new ArrayList<>();

  @AfterEach
  void killAll() {
    modules.forEach(Pessimist::finish);
  }

  private Pessimist start(String run, String program, int rank, int size) {
    LoneRank around = new LoneRank(run, rank, size);
    around.context.with(PessimistComponent.DIR, folder.toString());
    Pessimist module =
        around.module(new NamedFolder(around.context, around.identity(), program), 64);
    modules.add(module);
    module.begin();
    return module;
  }

  private void assertRefused(String program, int rank, int size, String... texts) {
    assertThatThrownBy(() -> start("later", program, rank, size))
        .isInstanceOf(ParameterException.class)
        .hasMessageContaining(PessimistComponent.DIR)
        .hasMessageContainingAll(texts);
  }

  @Test
  void onlyTheSameProgramAndSizeResume() {
    String program = "héat #1 = a\\b\n";
    start("first", program, 0, 2).onChoice(Choice.CLOCK, 42);
    assertRefused(program, 1, 2, "still running");
    killAll();
    assertRefused("ring 5", 0, 2, "héat #1", "ring 5");
    assertRefused(program, 0, 3, "on 2 ranks", "on 3");
    assertThat(start("later", program, 0, 2).replay(Choice.CLOCK)).isEqualTo(42);
  }

  @Test
  void finishedJobLeavesTheFolderToAnyOther() throws IOException {
    Path unrelated = Files.writeString(folder.resolve("notes"), "mine");
    start("first", "heat", 1, 2).onChoice(Choice.CLOCK, 42);
    start("first", "heat", 0, 2).discard();
    killAll();
    assertThat(folder.resolve("rank-0")).isEmptyDirectory();
    assertThat(start("later", "ring", 1, 3).replay(Choice.CLOCK)).isEqualTo(Interceptor.LIVE);
    assertThat(unrelated).hasContent("mine");
  }

  @Test
  void lostRankIsRefused() throws IOException {
    start("first", "heat", 0, 2).finish();
    Files.delete(folder.resolve("rank-1/head"));
    assertRefused("heat", 1, 2, "lost the log of rank 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"version-1.job", "version-2.job"})
  void readsTheDescriptionOfEachVersion(String fixture) throws Exception {
    start("any", "other", 0, 2).onChoice(Choice.CLOCK, 42);
    killAll();
    Files.write(
        folder.resolve("mca4j.job"),
        Files.readAllBytes(Path.of(getClass().getResource(fixture).toURI())));
    assertThat(start("later", "héat 512 1000", 0, 2).replay(Choice.CLOCK)).isEqualTo(42);
  }

  @Test
  void aTildeThatNoShellExpandedIsRefused() {
    LoneRank around = new LoneRank("first", 0, 1);
    around.context.with(PessimistComponent.DIR, "~/logs");
    assertThatThrownBy(() -> new NamedFolder(around.context, around.identity(), "heat"))
        .isInstanceOf(ParameterException.class)
        .hasMessageContainingAll(PessimistComponent.DIR, "whole path");
  }

  @Test
  void unknownVersionIsRefused() throws IOException {
    Files.writeString(folder.resolve("mca4j.job"), "version=7\n");
    assertRefused("heat", 0, 2, "format version 7");
  }

  @Test
  void logsAreOwnerOnly() throws IOException {
    start("first", "heat", 0, 2);
    assertThat(
            PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("rank-1"))))
        .isEqualTo("rwx------");
  }
}

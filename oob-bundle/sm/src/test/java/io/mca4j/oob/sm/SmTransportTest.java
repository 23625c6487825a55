package io.mca4j.oob.sm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.oob.testing.TransportContract;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SmTransportTest extends TransportContract {
  @TempDir Path directory;

  @Override
  protected Transport open(Identity identity) throws IOException {
    SmTransport transport =
        new SmTransport(
            new SharedFiles(directory, identity.jobId()),
            identity,
            () -> 32 << 10,
            LoanReader.Use.ALWAYS);
    transport.init();
    return transport;
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.toList();
    }
  }

  @Test
  void filesAreOwnerOnlyAndGoneAfterFinish() throws IOException {
    Transport a = open(new Identity("job", 0, 2, 2, 0, "test", "secret"));
    Transport b = open(new Identity("job", 1, 2, 2, 0, "test", "secret"));
    a.connect(1, b.contact());
    assertThat(files()).hasSize(3);
    for (Path file : files()) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
    a.finish();
    b.finish();
    assertThat(files()).isEmpty();
  }

  @Test
  void eachLinkGetsTheRingSizeOfItsMoment() throws IOException {
    SmTransport a =
        new SmTransport(
            new SharedFiles(directory, "job"),
            new Identity("job", 0, 2, 2, 0, "test", "secret"),
            List.of(2 << 20, 256 << 10).iterator()::next,
            LoanReader.Use.AUTO);
    a.init();
    Transport b = open(new Identity("job", 1, 2, 2, 0, "test", "secret"));
    a.connect(1, b.contact());
    a.connect(1, b.contact());
    assertThat(files())
        .map(file -> file.toFile().length())
        .contains(LinkFile.bytes(2 << 20), LinkFile.bytes(256 << 10));
    a.finish();
    b.finish();
  }

  @Test
  void aSleepThatWasChosenForOneWishDoesNotCoverTheNext() throws IOException {
    try (Arena arena = Arena.ofShared()) {
      Doorbell doorbell = Doorbell.create(directory.resolve("doorbell"), arena);
      assertThat(doorbell.arm()).isTrue();
      int first = doorbell.ticket();
      assertThat(doorbell.arm()).isFalse();
      assertThat(doorbell.sleep(first, arena.allocateFrom(JAVA_LONG, 0, 1))).isTrue();
      doorbell.wake();
      assertThat(doorbell.arm()).isTrue();
      assertThat(doorbell.sleep(first, arena.allocateFrom(JAVA_LONG, 10, 0))).isFalse();
    }
  }

  @Test
  void aSweptFileMeansADeathButAnEmptiedFolderDoesNot() throws IOException {
    try (Arena arena = Arena.ofShared()) {
      Doorbell own = Doorbell.create(directory.resolve("own"), arena);
      Doorbell peer = Doorbell.create(directory.resolve("peer"), arena);
      assertThat(peer.isAbandoned(own)).isFalse();
      Files.delete(directory.resolve("peer"));
      assertThat(peer.isAbandoned(own)).isTrue();
      Files.delete(directory.resolve("own"));
      assertThat(peer.isAbandoned(own)).isFalse();
    }
  }

  @Test
  void openingRemovesWhatNoProcessHoldsAndNothingElse() throws IOException {
    Transport live = open(new Identity("live", 0, 2, 2, 0, "test", "secret"));
    Path held = files().getFirst();
    Path stale = Files.createFile(new SharedFiles(directory, "dead").doorbell(0, 1));
    Path foreign = Files.createFile(directory.resolve("notes"));
    open(new Identity("next", 0, 2, 2, 0, "test", "secret")).finish();
    assertThat(files()).containsExactlyInAnyOrder(held, foreign).doesNotContain(stale);
    live.finish();
  }

  @Test
  void aPeerWithAnotherFolderOrWireVersionIsUnreachable(@TempDir Path elsewhere)
      throws IOException {
    Transport here = open(new Identity("job", 0, 2, 1, 0, "same", "secret"));
    SmTransport there =
        new SmTransport(
            new SharedFiles(elsewhere, "job"),
            new Identity("job", 1, 2, 1, 0, "same", "secret"),
            () -> 32 << 10,
            LoanReader.Use.AUTO);
    there.init();
    assertThat(here.whyUnreachable(there.contact())).get().asString().contains("cannot be seen");
    assertThat(here.whyUnreachable(URI.create("sm:1.1.ff")))
        .get()
        .asString()
        .contains("wire version 2");
    here.finish();
    there.finish();
  }
}

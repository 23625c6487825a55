package io.mca4j.vprotocol.pessimist;

import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Keeps a second job out of a save folder, without a file lock. The folder belongs to the job that
 * is named in the file {@code mca4j-owner-N} with the highest N, and that job's rank 0 keeps
 * changing the file. A newcomer that sees no change for a whole lease creates the next N, which
 * only one can. No two clocks are compared. Threads: any; each call may block.
 */
final class FolderLease {
  static final int RENEWALS_PER_LEASE = 10;

  private static final String PREFIX = "mca4j-owner-";
  private static final String RELEASED = "released";

  private final SaveFolder folder;

  // Guarded by this.
  private boolean released;

  FolderLease(SaveFolder folder) {
    this.folder = folder;
  }

  /** The newest owner's file: its job, its host, and a last word that changes. */
  private record Owner(long number, String text) {
    String word(int index) {
      String[] words = text.strip().split(" ", -1);
      return index < words.length ? words[index] : "";
    }
  }

  /** Takes the folder for this job, or throws {@link InUse}. */
  void acquire(Duration lease, Consumer<String> say) throws IOException, InterruptedException {
    Owner seen = owner();
    if (isThisJob(seen)) {
      return;
    }
    if (seen.number() > 0 && !seen.word(2).equals(RELEASED)) {
      say.accept(
          "waiting "
              + lease.toMillis()
              + " ms to see that the last job in "
              + folder.root()
              + " has ended");
      for (int look = 0; look < RENEWALS_PER_LEASE; look++) {
        Thread.sleep(lease.dividedBy(RENEWALS_PER_LEASE));
        Owner now = owner();
        if (!now.equals(seen)) {
          throw new InUse(now);
        }
      }
    }
    takeOver(seen);
  }

  private void takeOver(Owner last) throws IOException {
    try (FileChannel channel = SaveFolder.create(file(last.number() + 1))) {
      SaveFolder.write(channel, text(newWord()));
    } catch (FileAlreadyExistsException e) {
      throw new InUse(owner());
    }
    check();
    for (long number : numbers()) {
      if (number <= last.number()) {
        Files.deleteIfExists(file(number));
      }
    }
  }

  /** Throws unless the folder is this job's. */
  void check() throws IOException {
    Owner owner = owner();
    if (!isThisJob(owner)) {
      throw owner.number() == 0 ? new NoSuchFileException(file(1).toString()) : new InUse(owner);
    }
  }

  /** Shows that this job lives, or throws. A folder that has been emptied is taken again. */
  synchronized void renew() throws IOException {
    if (released) {
      return;
    }
    Owner owner = owner();
    if (owner.number() == 0) {
      takeOver(owner);
    } else {
      rewrite(owner, newWord());
    }
  }

  /** Lets the next job begin without waiting. */
  synchronized void release() throws IOException {
    rewrite(owner(), RELEASED);
    released = true;
  }

  /** Leaves the folder to nobody. */
  synchronized void delete() throws IOException {
    released = true;
    Owner owner = owner();
    if (isThisJob(owner)) {
      Files.delete(file(owner.number()));
    }
  }

  /** In place and at the same length, so that it needs no space on a full disk. */
  private void rewrite(Owner owner, String word) throws IOException {
    if (!isThisJob(owner)) {
      throw new InUse(owner);
    }
    try (FileChannel channel = FileChannel.open(file(owner.number()), StandardOpenOption.WRITE)) {
      SaveFolder.write(channel, text(word));
    }
  }

  private boolean isThisJob(Owner owner) {
    return owner.word(0).equals(folder.identity().jobId());
  }

  private ByteBuffer text(String word) {
    Identity self = folder.identity();
    return StandardCharsets.UTF_8.encode(self.jobId() + " " + self.host() + " " + word + "\n");
  }

  private static String newWord() {
    return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
  }

  private Owner owner() throws IOException {
    long number = numbers().stream().max(Long::compare).orElse(0L);
    return new Owner(
        number,
        number == 0 ? "" : new String(Files.readAllBytes(file(number)), StandardCharsets.UTF_8));
  }

  private List<Long> numbers() throws IOException {
    return SaveFolder.list(folder.root()).stream()
        .filter(name -> name.matches(PREFIX + "[1-9][0-9]{0,17}"))
        .map(name -> Long.valueOf(name.substring(PREFIX.length())))
        .toList();
  }

  private Path file(long number) {
    return folder.root().resolve(PREFIX + number);
  }

  /** Another job has the folder. */
  static final class InUse extends IOException {
    private InUse(Owner owner) {
      super(
          "another job"
              + (owner.word(1).isEmpty() ? "" : " (" + owner.word(0) + " on " + owner.word(1) + ")")
              + " is using the folder");
    }
  }
}

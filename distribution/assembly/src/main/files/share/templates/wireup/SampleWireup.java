package example.sample;

import io.mca4j.framework.McaException;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wireup;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/**
 * Ranks of one host meet through files. It notices no death: a wait for a dead rank runs into the
 * limit.
 */
final class SampleWireup implements Wireup {
  private static final Duration LIMIT = Duration.ofMinutes(10);

  private final Path folder;
  private final Identity identity;

  SampleWireup(Path folder, int rank, int size) {
    this.folder = folder;
    if (rank == 0) {
      write("id", UUID.randomUUID().toString());
      write("secret", UUID.randomUUID().toString());
    }
    identity = new Identity(await("id"), rank, size, size, 0, "localhost", await("secret"));
  }

  @Override
  public Identity identity() {
    return identity;
  }

  @Override
  public void join(String card, Listener listener) {
    meet("card-", card);
  }

  @Override
  public String card(int rank) {
    return await("card-" + rank);
  }

  @Override
  public void leave() {
    meet("left-", "");
  }

  @Override
  public void abort(int status, String message) {
    System.err.println(message);
    write("abort", Integer.toString(status));
  }

  private void meet(String prefix, String text) {
    write(prefix + identity.rank(), text);
    for (int rank = 0; rank < identity.size(); rank++) {
      await(prefix + rank);
    }
  }

  private void write(String name, String text) {
    try {
      Path draft = Files.writeString(Files.createTempFile(folder, "draft", ""), text);
      Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String await(String name) {
    try {
      for (long start = System.nanoTime();
          !Files.exists(folder.resolve(name));
          LockSupport.parkNanos(10_000_000)) {
        if (Files.exists(folder.resolve("abort"))) {
          System.exit(Integer.parseInt(await("abort")));
        }
        if (System.nanoTime() - start > LIMIT.toNanos()) {
          throw new McaException(
              McaException.Kind.PEER_FAILED, "No rank wrote " + folder.resolve(name) + ".");
        }
      }
      return Files.readString(folder.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

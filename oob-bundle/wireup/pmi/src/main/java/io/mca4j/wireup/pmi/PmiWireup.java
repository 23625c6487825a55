package io.mca4j.wireup.pmi;

import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wireup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A job's start and end, as puts, barriers and gets. Rank 0 makes the job's id and secret. */
final class PmiWireup implements Wireup {
  private static final String JOB_KEY = "mca4j1-job";
  private static final String CARD_KEY = "mca4j1-card";
  private static final int ID_BYTES = 6;
  private static final int SECRET_BYTES = 32;

  private final PmiClient client;
  private final int rank;
  private final int size;
  private volatile @Nullable Identity identity;
  private volatile List<String> cards = List.of();

  /** Whether to say goodbye. A launcher ends the job when a rank exits without. */
  private volatile boolean clean = true;

  PmiWireup(PmiClient client, int rank, int size) {
    this.client = client;
    this.rank = rank;
    this.size = size;
  }

  @Override
  public void init() throws IOException {
    client.init();
    if (rank == 0) {
      byte[] random = new byte[ID_BYTES + SECRET_BYTES];
      new SecureRandom().nextBytes(random);
      client.putText(JOB_KEY, HexFormat.of().formatHex(random));
    }
    client.barrier();
    String job = client.getText(JOB_KEY);
    int localSize =
        ProcessMapping.localSize(client.get("PMI_process_mapping").orElse(""), rank, size);
    String host = Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).getFirst();
    String id = job.substring(0, 2 * ID_BYTES);
    identity = new Identity(id, rank, size, localSize, 0, host, job.substring(id.length()));
  }

  @Override
  public Identity identity() {
    return Objects.requireNonNull(identity, "init has not run");
  }

  @Override
  public void join(String card, Listener listener) {
    clean = false;
    client.putText(CARD_KEY + rank, card);
    client.barrier();
    // All at once, because nothing may be asked while leave waits for its reply.
    cards =
        IntStream.range(0, size)
            .mapToObj(each -> each == rank ? card : client.getText(CARD_KEY + each))
            .toList();
  }

  @Override
  public String card(int peer) {
    return cards.get(peer);
  }

  @Override
  public void leave() {
    client.lastBarrier();
    clean = true;
  }

  @Override
  public void abort(int status, String message) {
    clean = false;
    // PMI-1 carries no message, but the launcher forwards standard error.
    System.err.println(message);
    client.abort(status);
  }

  @Override
  public void finish() {
    if (clean) {
      client.finish();
    }
  }
}

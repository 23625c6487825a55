package io.mca4j.oob.internal;

import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wireup;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The built-in wire-up for a process that no launcher started: a job of one rank. */
final class SingleRank implements Wireup {
  private static final int SECRET_BYTES = 32;

  private final Consumer<String> warn;
  private @Nullable Identity identity;

  SingleRank(Consumer<String> warn) {
    this.warn = warn;
  }

  @Override
  public synchronized Identity identity() {
    if (identity == null) {
      byte[] secret = new byte[SECRET_BYTES];
      new SecureRandom().nextBytes(secret);
      String id = UUID.randomUUID().toString();
      identity = new Identity(id, 0, 1, 1, 0, "localhost", HexFormat.of().formatHex(secret));
    }
    return identity;
  }

  @Override
  public void join(String card, Listener listener) {}

  @Override
  public String card(int rank) {
    throw new IllegalArgumentException("A job of one rank has no rank " + rank);
  }

  @Override
  public void leave() {}

  @Override
  public void abort(int status, String message) {
    warn.accept(message);
  }
}

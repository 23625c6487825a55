package io.mca4j.wireup.direct;

import io.mca4j.framework.Parameters;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/** The checked parameters. {@code limit} describes the timeout, for a message. */
record Settings(
    String host,
    int port,
    int rank,
    int size,
    SecretKey secret,
    Duration timeout,
    String limit,
    Path sessionRoot) {
  static final String ADDRESS = "wireup_direct_address";
  static final String RANK = "wireup_direct_rank";
  static final String SIZE = "wireup_direct_size";
  static final String SECRET_FILE = "wireup_direct_secret_file";
  static final String TIMEOUT = "wireup_direct_timeout";
  static final int MAX_RANKS = 4096;

  private static final int MIN_SECRET_BYTES = 16;
  private static final int MAX_SECRET_BYTES = 4096;
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(\\[[^\\]]+]|[^:/\\s]+):([1-9][0-9]{0,4})");
  private static final String MAKE_ONE =
      " Make one with: (umask 077; head -c 32 /dev/urandom | base64 > FILE)";

  /** A size without an address is a mistake to report, not a reason to run alone. */
  static boolean isAskedFor(Parameters parameters) {
    return !parameters.text(ADDRESS).isBlank() || parameters.integer(SIZE) > 0;
  }

  static Settings read(Parameters parameters) {
    Matcher address = HOST_AND_PORT.matcher(parameters.text(ADDRESS).strip());
    if (!address.matches() || Integer.parseInt(address.group(2)) > 65535) {
      throw parameters.invalid(
          ADDRESS,
          "is not where rank 0 listens. Write HOST:PORT or [IPv6]:PORT, with a port from 1 to 65535.");
    }
    int size = parameters.integer(SIZE);
    if (size < 1) {
      throw parameters.invalid(SIZE, "is too small. Give the number of ranks.");
    }
    int rank = parameters.integer(RANK);
    if (rank < 0 || rank >= size) {
      throw parameters.invalid(
          RANK, "is no rank of a job of " + size + ". Give 0 to " + (size - 1) + ".");
    }
    return new Settings(
        address.group(1),
        Integer.parseInt(address.group(2)),
        rank,
        size,
        secret(parameters),
        parameters.duration(TIMEOUT),
        parameters.describe(TIMEOUT),
        parameters.path("mca_session_dir"));
  }

  private static SecretKey secret(Parameters parameters) {
    Path file = parameters.path(SECRET_FILE);
    if (!Files.isRegularFile(file)) {
      throw parameters.invalid(SECRET_FILE, "is not a file." + MAKE_ONE);
    }
    try {
      PosixFileAttributes found = Files.readAttributes(file, PosixFileAttributes.class);
      String mode = PosixFilePermissions.toString(found.permissions());
      if (!mode.endsWith("------")) {
        throw parameters.invalid(
            SECRET_FILE, "is open to other users (" + mode + "). Run chmod 600 on it.");
      }
      if (!isOwn(file)) {
        throw parameters.invalid(
            SECRET_FILE, "belongs to another user, " + found.owner() + "." + MAKE_ONE);
      }
      // Tools differ on whether a secret ends in a line break.
      String text =
          found.size() > MAX_SECRET_BYTES
              ? ""
              : Files.readString(file, StandardCharsets.ISO_8859_1).strip();
      if (text.length() < MIN_SECRET_BYTES) {
        throw parameters.invalid(
            SECRET_FILE,
            "must hold " + MIN_SECRET_BYTES + " to " + MAX_SECRET_BYTES + " bytes." + MAKE_ONE);
      }
      return new SecretKeySpec(text.getBytes(StandardCharsets.ISO_8859_1), SecureChannel.MAC);
    } catch (IOException e) {
      throw parameters.invalid(SECRET_FILE, "cannot be read: " + e + ".");
    }
  }

  /** Returns whether a file belongs to this process's user. */
  static boolean isOwn(Path file) throws IOException {
    return Files.getOwner(file).equals(Files.getOwner(Path.of("/proc/self")));
  }

  /** Looks the host up anew, since it may come into being, or move, after this rank starts. */
  InetSocketAddress resolve() {
    return new InetSocketAddress(host, port);
  }

  String address() {
    return host + ":" + port;
  }
}

package io.mca4j.vprotocol.pessimist;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32C;

/**
 * The file that commits a save. It is a properties file, whose checksum covers the other values.
 *
 * @param id the save's number, a dash, and random digits that tell attempts apart
 * @param run the id of the job that made it
 */
record SaveManifest(String id, String run, String program, int ranks, Instant time) {
  /** Covers every file of a save. */
  static final int VERSION = 1;

  static final String ID_PATTERN = "[0-9]{1,18}-[0-9a-f]{8}";

  /** Not damage, so it is no reason to fall back to an older save. */
  static final class UnknownVersion extends IOException {
    UnknownVersion(String version) {
      super("has format version " + version + ", and this pessimist reads version " + VERSION);
    }
  }

  static long number(String id) {
    return Long.parseLong(id.substring(0, id.indexOf('-')));
  }

  static String newId(long number) {
    return number + "-" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
  }

  byte[] encode() throws IOException {
    Properties values = new Properties();
    values.putAll(
        Map.of(
            "version",
            String.valueOf(VERSION),
            "id",
            id,
            "run",
            run,
            "program",
            program,
            "ranks",
            String.valueOf(ranks),
            "time",
            time.toString()));
    values.setProperty("checksum", checksum(values));
    var bytes = new ByteArrayOutputStream();
    values.store(bytes, "A saved mca4j job");
    return bytes.toByteArray();
  }

  static SaveManifest read(Path file, String id) throws IOException {
    Properties values = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      values.load(in);
    } catch (IllegalArgumentException e) {
      throw new IOException(file + " is not a manifest", e);
    }
    String version = values.getProperty("version", "");
    if (version.matches("[0-9]{1,9}") && Integer.parseInt(version) != VERSION) {
      throw new UnknownVersion(version);
    }
    if (!checksum(values).equals(values.getProperty("checksum"))
        || !id.equals(values.getProperty("id"))) {
      throw new IOException(file + " fails its checksum");
    }
    return new SaveManifest(
        id,
        values.getProperty("run"),
        values.getProperty("program"),
        Integer.parseInt(values.getProperty("ranks")),
        Instant.parse(values.getProperty("time")));
  }

  private static String checksum(Properties values) {
    CRC32C crc = new CRC32C();
    for (String key : List.of("version", "id", "run", "program", "ranks", "time")) {
      crc.update((values.getProperty(key, "") + "\n").getBytes(StandardCharsets.UTF_8));
    }
    return HexFormat.of().toHexDigits((int) crc.getValue());
  }
}

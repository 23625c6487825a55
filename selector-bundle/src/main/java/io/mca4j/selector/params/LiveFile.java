package io.mca4j.selector.params;

import io.mca4j.framework.ParameterException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;

/** Keeps the live settings in a rank's state folder, for the rank's next incarnation. */
final class LiveFile {
  private static final String FORMAT = "1";

  private final Path file;

  LiveFile(Path folder) {
    file = folder.resolve("live-params.properties");
  }

  Map<String, String> load() {
    var properties = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      properties.load(in);
    } catch (NoSuchFileException e) {
      return Map.of();
    } catch (IOException | IllegalArgumentException e) {
      throw new ParameterException(
          "Cannot read the live settings in " + file + ": " + e.getMessage());
    }
    Object format = properties.remove(FileParser.FORMAT_KEY);
    if (!FORMAT.equals(format)) {
      throw new ParameterException(
          "The live settings in %s are in format %s, but this mca4j reads format %s."
              .formatted(file, format, FORMAT));
    }
    var settings = new TreeMap<String, String>();
    properties.forEach((key, value) -> settings.put(key.toString(), value.toString()));
    return settings;
  }

  /** Replaces the file in one step, so that a kill leaves either the old or the new settings. */
  void save(Map<String, String> settings) {
    var properties = new Properties();
    properties.putAll(settings);
    properties.setProperty(FileParser.FORMAT_KEY, FORMAT);
    Path next = file.resolveSibling(file.getFileName() + ".new");
    try {
      Files.createDirectories(Objects.requireNonNull(file.getParent()));
      try (OutputStream out = Files.newOutputStream(next)) {
        properties.store(out, null);
      }
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new ParameterException(
          "Cannot keep the live settings in " + file + " for a restart: " + e.getMessage());
    }
  }
}

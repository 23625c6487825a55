package io.mca4j.selector.params;

import io.mca4j.framework.ParameterException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The contents of a parameter or tune file.
 *
 * @param entries its settings, in the order written
 * @param exports its {@code -x} variables
 */
record ParameterFile(List<RawSetting> entries, Map<String, String> exports) {
  static final int MAX_BYTES = 1 << 20;

  /** Reads a file, which may be a pipe. Returns empty if it does not exist. */
  static Optional<ParameterFile> read(Path path, Source source) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(path)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      String why = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
      throw new ParameterException("Cannot read the parameter file " + path + ": " + why + ".");
    }
    if (bytes.length > MAX_BYTES) {
      throw new ParameterException(
          path + " is larger than " + (MAX_BYTES >> 20) + " MiB, the limit for a parameter file.");
    }
    return Optional.of(
        FileParser.parse(new String(bytes, StandardCharsets.UTF_8), source, path.toString()));
  }
}

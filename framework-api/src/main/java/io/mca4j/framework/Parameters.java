package io.mca4j.framework;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The current, validated values of the declared parameters, by whole key.
 *
 * <p>Threads: any. Nothing blocks, but a read is too slow for a hot path. A key that is not
 * declared, or has another type, throws {@link IllegalArgumentException}.
 */
@ProviderType
public interface Parameters {
  /** Returns an int or a verbosity. */
  int integer(String key);

  /** Returns a size in bytes. */
  long size(String key);

  /** Returns a bool. */
  boolean bool(String key);

  /** Returns a duration. */
  Duration duration(String key);

  /** Returns a text or an enum. */
  String text(String key);

  /**
   * Returns a text as an absolute path.
   *
   * @throws ParameterException if it is no path, or starts with a {@code ~} that no shell has
   *     expanded
   */
  default Path path(String key) {
    String text = text(key);
    if (text.startsWith("~")) {
      throw invalid(key, "starts with ~, which only a shell expands. Write the whole path.");
    }
    try {
      return Path.of(text).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw invalid(key, "is not a path: " + e.getReason() + ".");
    }
  }

  /** Returns the items of a list. */
  List<String> list(String key);

  /**
   * Returns whether a user has given this key a value that is not blank. The key need not be
   * declared.
   *
   * @since 1.1
   */
  default boolean isSet(String key) {
    return false;
  }

  /** Returns the key, its value and where that was set, for a message. */
  String describe(String key);

  /** Returns the error for a value that its type allows but its owner cannot use. */
  default ParameterException invalid(String key, String problemAndFix) {
    return new ParameterException(describe(key) + " " + problemAndFix);
  }
}

package io.mca4j.selector.params;

/**
 * One setting as it was written, before any declaration gives it a type.
 *
 * @param file the file or framework property that holds it, else empty
 * @param line its line there, else 0
 */
record RawSetting(String key, String value, Source source, String file, int line) {
  RawSetting(String key, String value, Source source) {
    this(key, value, source, "", 0);
  }

  /** Returns whether neither has precedence by its source. */
  boolean sameLayer(RawSetting other) {
    return source == other.source && file.equals(other.file);
  }

  /** Returns the source as {@code mca info} shows it. */
  String label() {
    return switch (source) {
      case OVERRIDE_FILE -> "override file " + place();
      case LIVE -> "live set";
      case CONFIGURATION -> "Configuration Admin";
      case FLAG -> "command line";
      case PROPERTY -> "framework property " + file;
      case ENVIRONMENT -> "environment";
      case TUNE_FILE -> "tune file " + place();
      case FILE -> "file " + place();
      case DEFAULT -> "default";
    };
  }

  /** Returns the key, the value and where it was set, for a message. */
  String describe() {
    String where =
        switch (source) {
          case LIVE -> "set by mca:set";
          case CONFIGURATION -> "set in Configuration Admin";
          case FLAG -> "set on the command line";
          case ENVIRONMENT ->
              "set in the environment as " + Snapshot.ENVIRONMENT_PREFIX + UserText.shown(key);
          case OVERRIDE_FILE, PROPERTY, TUNE_FILE -> "set in the " + label();
          case FILE -> "set in " + place();
          case DEFAULT -> "the default";
        };
    return UserText.shown(key) + "=" + UserText.shown(value) + " (" + where + ")";
  }

  private String place() {
    return file + " line " + line;
  }
}

package io.mca4j.mpi.core;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hints: keys with values, in the order in which they were first set. Any thread may use it. */
public final class MpiInfo {
  public static final int MAX_KEY = 36;
  public static final int MAX_VALUE = 256;

  private final Map<String, String> entries = new LinkedHashMap<>();

  public synchronized void set(String key, String value) {
    entries.put(key(key), text(ErrorClass.INFO_VALUE, value, MAX_VALUE, "value"));
  }

  /** Sets every key of {@code other}, and returns this. */
  public MpiInfo setAll(MpiInfo other) {
    Map<String, String> added = other.snapshot();
    synchronized (this) {
      entries.putAll(added);
    }
    return this;
  }

  public synchronized @Nullable String get(String key) {
    return entries.get(key(key));
  }

  public synchronized void delete(String key) {
    if (entries.remove(key(key)) == null) {
      throw ErrorClass.INFO_NOKEY.error("key \"" + key + "\" is not set.");
    }
  }

  public synchronized int size() {
    return entries.size();
  }

  public synchronized String key(int index) {
    return List.copyOf(entries.keySet()).get(ErrorClass.ARG.index(index, size(), "index"));
  }

  private static String key(String key) {
    return text(ErrorClass.INFO_KEY, key, MAX_KEY, "key");
  }

  public MpiInfo duplicate() {
    return new MpiInfo().setAll(this);
  }

  private synchronized Map<String, String> snapshot() {
    return new LinkedHashMap<>(entries);
  }

  private static String text(ErrorClass error, String text, int limit, String name) {
    int length = error.nonNull(text, name).length();
    if (length == 0 || length > limit) {
      throw error.error(name + " has " + length + " characters. It needs 1 to " + limit + ".");
    }
    return text;
  }
}

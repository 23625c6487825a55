package io.mca4j.mpi.core;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The values that a program keeps on a communicator, datatype or window. Any thread may use it. */
public final class Attributes {
  public static final int KEYVAL_INVALID = -1;
  public static final int TAG_UB = 0;
  public static final int HOST = 1;
  public static final int IO = 2;
  public static final int WTIME_IS_GLOBAL = 3;
  public static final int APPNUM = 4;
  public static final int LASTUSEDCODE = 5;
  public static final int UNIVERSE_SIZE = 6;
  public static final int WIN_BASE = 7;
  public static final int WIN_SIZE = 8;
  public static final int WIN_DISP_UNIT = 9;

  /** What a key was made for. */
  public enum Owner {
    COMMUNICATOR,
    DATATYPE,
    WINDOW
  }

  private static final int FIRST_KEY = 16;
  private static final AtomicInteger NEXT_KEY = new AtomicInteger(FIRST_KEY);
  private static final Map<Integer, Owner> KEYS = new ConcurrentHashMap<>();

  private final Owner owner;
  private final Map<Integer, @Nullable Object> values =
      Collections.synchronizedMap(new HashMap<>());

  public Attributes(Owner owner) {
    this.owner = owner;
  }

  public static int createKey(Owner owner) {
    int key = NEXT_KEY.getAndIncrement();
    KEYS.put(key, owner);
    return key;
  }

  public static void freeKey(Owner owner, int key) {
    KEYS.remove(check(owner, key));
  }

  /** Sets one of the keys that the program can only read. */
  public void predefine(int key, @Nullable Object value) {
    values.put(key, value);
  }

  public void set(int key, @Nullable Object value) {
    values.put(check(owner, key), value);
  }

  public @Nullable Object get(int key) {
    boolean predefined = key >= 0 && key <= WIN_DISP_UNIT;
    return values.get(predefined || values.containsKey(key) ? key : check(owner, key));
  }

  public void delete(int key) {
    values.remove(key >= FIRST_KEY && values.containsKey(key) ? key : check(owner, key));
  }

  void copyFrom(Attributes other) {
    synchronized (other.values) {
      values.putAll(other.values);
    }
  }

  private static int check(Owner owner, int key) {
    if (KEYS.get(key) != owner) {
      throw ErrorClass.KEYVAL.error(
          "keyval " + key + " is predefined, freed, or was not created for this kind of object.");
    }
    return key;
  }
}

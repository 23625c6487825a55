package io.mca4j.wireup.pmix;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.mca4j.framework.McaException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;

/**
 * The PMIx client calls that wire-up needs. Layouts and constants are those of pmix_common.h on
 * 64-bit Linux.
 *
 * <pre>
 * pmix_proc_t   0 nspace[256] | 256 rank 4                    260 bytes
 * pmix_value_t  0 type 2      | 8 data 24                      32 bytes
 * pmix_info_t   0 key[512]    | 512 flags 4 | 520 value 32    552 bytes
 * </pre>
 *
 * <p>Threads: any. Failures throw McaException.
 */
final class Libpmix {
  static final int RANK_WILDCARD = -2;

  static final int PROC_BYTES = 260;
  static final int RANK_OFFSET = 256;
  static final int VALUE_BYTES = 32;
  static final int DATA_OFFSET = 8;
  static final int INFO_BYTES = 552;
  static final int INFO_VALUE_OFFSET = 520;

  static final short TYPE_BOOL = 1;
  static final short TYPE_STRING = 3;
  static final short TYPE_UINT32 = 14;
  static final int SCOPE_GLOBAL = 3;
  static final int ERR_NOT_FOUND = -46;

  private static final int RTLD_DEFAULT = 0;

  /**
   * Every call takes at most five integers or pointers, which both supported architectures pass in
   * registers. So one signature serves them all, and only one is linked at start-up.
   */
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private static final MemorySegment FREE = globalSymbol("free");

  private final SymbolLookup library;
  private final MemorySegment self = Arena.ofAuto().allocate(PROC_BYTES, Integer.BYTES);

  /** Loads the library for good: it has threads and exit handlers of its own. */
  Libpmix(String name) {
    library = SymbolLookup.libraryLookup(name, Arena.global());
    library.findOrThrow("PMIx_Init");
  }

  /** Connects to the server, and returns this process's rank. */
  int init() {
    require("PMIx_Init", self.address(), 0, 0, 0);
    return self.get(JAVA_INT, RANK_OFFSET);
  }

  void finish() {
    require("PMIx_Finalize", 0, 0, 0, 0);
  }

  /** Publishes a value. Others see it after the next fence. */
  void put(String key, String text) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(VALUE_BYTES, Long.BYTES);
      value.set(JAVA_SHORT, 0, TYPE_STRING);
      value.set(ADDRESS, DATA_OFFSET, arena.allocateFrom(text));
      require("PMIx_Put", SCOPE_GLOBAL, arena.allocateFrom(key).address(), value.address(), 0);
    }
    require("PMIx_Commit", 0, 0, 0, 0);
  }

  /** Waits for all ranks, and brings what they have put to every host. */
  void fence() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment info = arena.allocate(INFO_BYTES, Long.BYTES);
      info.setString(0, "pmix.collect");
      info.set(JAVA_SHORT, INFO_VALUE_OFFSET, TYPE_BOOL);
      info.set(JAVA_BYTE, INFO_VALUE_OFFSET + DATA_OFFSET, (byte) 1);
      require("PMIx_Fence", process(arena, RANK_WILDCARD).address(), 1, info.address(), 1);
    }
  }

  /** Returns a string, or an unsigned 32-bit number as a string. */
  Optional<String> get(int rank, String key) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(ADDRESS);
      int status =
          (int)
              call(
                  library.findOrThrow("PMIx_Get"),
                  process(arena, rank).address(),
                  arena.allocateFrom(key).address(),
                  0,
                  0,
                  out.address());
      if (status == ERR_NOT_FOUND) {
        return Optional.empty();
      }
      check("PMIx_Get of " + key, status);
      MemorySegment value = out.get(ADDRESS, 0).reinterpret(VALUE_BYTES, arena, Libpmix::free);
      short type = value.get(JAVA_SHORT, 0);
      return switch (type) {
        case TYPE_UINT32 -> Optional.of(Integer.toUnsignedString(value.get(JAVA_INT, DATA_OFFSET)));
        case TYPE_STRING -> {
          MemorySegment text = value.get(ADDRESS, DATA_OFFSET);
          // The library turns an empty string into a null pointer.
          yield Optional.of(
              text.address() == 0
                  ? ""
                  : text.reinterpret(Integer.MAX_VALUE, arena, Libpmix::free).getString(0));
        }
        default ->
            throw new McaException(
                "the launcher gives " + key + " the unexpected PMIx type " + type);
      };
    }
  }

  void abort(int status, String message) {
    try (Arena arena = Arena.ofConfined()) {
      require("PMIx_Abort", status, arena.allocateFrom(message).address(), 0, 0);
    }
  }

  private MemorySegment process(Arena arena, int rank) {
    MemorySegment process = arena.allocate(PROC_BYTES, Integer.BYTES).copyFrom(self);
    process.set(JAVA_INT, RANK_OFFSET, rank);
    return process;
  }

  private void require(String function, long a, long b, long c, long d) {
    check(function, (int) call(library.findOrThrow(function), a, b, c, d, 0));
  }

  private void check(String what, int status) {
    if (status != 0) {
      long words = call(library.findOrThrow("PMIx_Error_string"), status, 0, 0, 0, 0);
      String text = MemorySegment.ofAddress(words).reinterpret(Integer.MAX_VALUE).getString(0);
      throw new McaException(what + " failed: " + text + " (" + status + ")");
    }
  }

  /**
   * Finds a function as the library's own calls do. The JDK looks only in the C library, and so
   * misses an allocator in LD_PRELOAD.
   */
  private static MemorySegment globalSymbol(String name) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment dlsym = Linker.nativeLinker().defaultLookup().findOrThrow("dlsym");
      return MemorySegment.ofAddress(
          call(dlsym, RTLD_DEFAULT, arena.allocateFrom(name).address(), 0, 0, 0));
    }
  }

  private static void free(MemorySegment memory) {
    call(FREE, memory.address(), 0, 0, 0, 0);
  }

  private static long call(MemorySegment function, long a, long b, long c, long d, long e) {
    try {
      return (long) CALL.invokeExact(function, a, b, c, d, e);
    } catch (RuntimeException | Error failure) {
      throw failure;
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }
}

package io.mca4j.mpi.core.window;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.mca4j.mpi.core.MpiOp;
import io.mca4j.mpi.core.MpiType;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * One thing for a target to do.
 *
 * <pre>
 * 0      1    2      4        8        16
 * | kind | op | type | length | offset | length bytes for each of the kind's operands
 * </pre>
 *
 * @param op what an accumulation combines with
 * @param type the predefined type of an accumulation's items
 * @param offset where in the window it acts; for POST and COMPLETE, the sender's rank
 * @param length the packed length of the data
 */
record Command(Kind kind, MpiOp op, MpiType type, long offset, int length) {
  static final int HEADER_BYTES = 16;

  static final List<MpiOp> OPS =
      List.of(
          MpiOp.REPLACE,
          MpiOp.SUM,
          MpiOp.PROD,
          MpiOp.MIN,
          MpiOp.MAX,
          MpiOp.LAND,
          MpiOp.LOR,
          MpiOp.LXOR,
          MpiOp.BAND,
          MpiOp.BOR,
          MpiOp.BXOR,
          MpiOp.MINLOC,
          MpiOp.MAXLOC,
          MpiOp.NO_OP);

  static final List<MpiType> TYPES =
      List.of(
          MpiType.BYTE,
          MpiType.PACKED,
          MpiType.BOOLEAN,
          MpiType.CHAR,
          MpiType.SHORT,
          MpiType.INT,
          MpiType.LONG,
          MpiType.FLOAT,
          MpiType.DOUBLE,
          MpiType.FLOAT_COMPLEX,
          MpiType.DOUBLE_COMPLEX,
          MpiType.INT2,
          MpiType.SHORT_INT,
          MpiType.LONG_INT,
          MpiType.FLOAT_INT,
          MpiType.DOUBLE_INT);

  private static final List<Kind> KINDS = List.of(Kind.values());

  enum Kind {
    GET(0, true),
    /** A put is an update with REPLACE. */
    UPDATE(1, false),
    FETCH_AND_UPDATE(1, true),
    /** The operands are the new value and the expected one. */
    COMPARE_AND_SWAP(2, true),
    /** A lock is alone in its packet, whose reply waits until it is granted. */
    LOCK_SHARED(0, false),
    LOCK_EXCLUSIVE(0, false),
    UNLOCK(0, false),
    POST(0, false),
    COMPLETE(0, false);

    final int operands;
    final boolean fetches;

    Kind(int operands, boolean fetches) {
      this.operands = operands;
      this.fetches = fetches;
    }
  }

  /** Returns a command that touches no data. */
  static Command signal(Kind kind, int sender) {
    return new Command(kind, MpiOp.REPLACE, MpiType.BYTE, sender, 0);
  }

  static Command read(MemorySegment packet, long at) {
    return new Command(
        KINDS.get(packet.get(JAVA_BYTE, at)),
        OPS.get(packet.get(JAVA_BYTE, at + 1)),
        TYPES.get(packet.get(JAVA_BYTE, at + 2)),
        packet.get(JAVA_LONG_UNALIGNED, at + 8),
        packet.get(JAVA_INT_UNALIGNED, at + 4));
  }

  void write(MemorySegment packet, long at) {
    packet.set(JAVA_BYTE, at, (byte) KINDS.indexOf(kind));
    packet.set(JAVA_BYTE, at + 1, (byte) OPS.indexOf(op));
    packet.set(JAVA_BYTE, at + 2, (byte) TYPES.indexOf(type));
    packet.set(JAVA_INT_UNALIGNED, at + 4, length);
    packet.set(JAVA_LONG_UNALIGNED, at + 8, offset);
  }

  int operandBytes() {
    return kind.operands * length;
  }

  int fetchedBytes() {
    return kind.fetches ? length : 0;
  }
}

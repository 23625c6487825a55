package io.mca4j.mpi.core.window;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiOp;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.mpi.core.window.Command.Kind;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One put, get or atomic update, checked and ready for {@link MpiWindow#access}. Use it once. */
public final class Access {
  /**
   * The part of a window that an access touches.
   *
   * @param displacement in the units that the target chose
   */
  public record Place(int rank, long displacement, int count, MpiType type) {
    public Place {
      ErrorClass.COUNT.nonNegative(count, "targetCount");
      type.committed();
    }

    long bytes() {
      return Math.multiplyExact(count, type.size());
    }
  }

  final Place place;

  private final Kind kind;
  private final MpiOp op;
  private final MpiType item;
  private final MemorySegment operands;
  private final @Nullable MpiBuffer result;
  private final MemorySegment room;
  private final long length;
  private @Nullable Packet last;
  private long done;

  private Access(
      Place place,
      Kind kind,
      MpiOp op,
      MpiType item,
      MemorySegment operands,
      @Nullable MpiBuffer result) {
    this.place = place;
    this.kind = kind;
    this.op = op;
    this.item = item;
    this.operands = operands;
    this.result = result;
    length = kind == Kind.UPDATE ? operands.byteSize() : place.bytes();
    room = result == null ? MemorySegment.NULL : result.room();
    if (length > place.bytes()) {
      throw mismatch("origin", length);
    }
    if (result != null && result.bytes() < length) {
      throw mismatch("the buffer for the result", result.bytes());
    }
    if (kind == Kind.FETCH_AND_UPDATE && operands.byteSize() != length) {
      throw mismatch("origin", operands.byteSize());
    }
  }

  private RuntimeException mismatch(String name, long bytes) {
    return ErrorClass.COUNT.error(
        "%s has %d bytes, but targetCount %d of %s makes %d."
            .formatted(name, bytes, place.count, place.type, place.bytes()));
  }

  public static Access put(MpiBuffer origin, Place place) {
    return new Access(place, Kind.UPDATE, MpiOp.REPLACE, MpiType.BYTE, origin.packed(), null);
  }

  public static Access get(MpiBuffer result, Place place) {
    return new Access(place, Kind.GET, MpiOp.NO_OP, MpiType.BYTE, MemorySegment.NULL, result);
  }

  public static Access accumulate(MpiBuffer origin, Place place, MpiOp op) {
    if (op == MpiOp.NO_OP) {
      throw ErrorClass.OP.error("op is NO_OP, which only a call that fetches takes.");
    }
    return new Access(place, Kind.UPDATE, op, item(origin, place, op), origin.packed(), null);
  }

  /** With NO_OP it is an atomic get, and {@code origin} is ignored. */
  public static Access getAccumulate(MpiBuffer origin, MpiBuffer result, Place place, MpiOp op) {
    MpiType item = item(result, place, op);
    return op == MpiOp.NO_OP
        ? new Access(place, Kind.GET, op, item, MemorySegment.NULL, result)
        : new Access(
            place, Kind.FETCH_AND_UPDATE, op, item(origin, place, op), origin.packed(), result);
  }

  public static Access compareAndSwap(
      MpiBuffer origin, MpiBuffer expected, MpiBuffer result, Place place) {
    MpiType type = place.type;
    if (!type.isPredefined() || type.elements(type.size()) != 1) {
      throw ErrorClass.TYPE.error("targetType is " + type + ". It must be a primitive type.");
    }
    byte[] operands = new byte[2 * (int) type.size()];
    expected.pack(operands, origin.pack(operands, 0));
    return new Access(
        place, Kind.COMPARE_AND_SWAP, MpiOp.REPLACE, type, MemorySegment.ofArray(operands), result);
  }

  /** Returns the type whose items are updated atomically, or throws unless the op takes it. */
  private static MpiType item(MpiBuffer local, Place place, MpiOp op) {
    MpiType item = place.type.basic();
    if (item == null || item != local.type().basic() || !Command.TYPES.contains(item)) {
      throw ErrorClass.TYPE.error(
          "targetType %s and %s must be made of the same one predefined type."
              .formatted(place.type, local.type()));
    }
    if (!Command.OPS.contains(op)) {
      throw ErrorClass.OP.error("op must be predefined: a target runs none of the program's code.");
    }
    if (op != MpiOp.REPLACE && op != MpiOp.NO_OP) {
      // A trial here, since a failure at the target could only be reported much later.
      int bytes = (int) item.size();
      op.combine(
          item, MemorySegment.ofArray(new byte[bytes]), MemorySegment.ofArray(new byte[bytes]));
    }
    return item;
  }

  /** Gives the target its commands, and returns the packet of the last that fetches, if any. */
  @Nullable Packet issue(Target target) {
    if (length == 0) {
      return null;
    }
    long start = start(target);
    synchronized (target) {
      if (item.size() == item.extent() && place.type.isContiguous(place.count)) {
        issueRun(target, start + place.type.trueLb(), length);
      } else {
        long[] walked = {0};
        place.type.forEachRun(
            place.count,
            (at, bytes, _) -> {
              if (item.size() == item.extent()) {
                issueRun(target, start + at, bytes);
              } else if (walked[0] % item.size() == 0) {
                issueRun(target, start + at, item.size()); // The target skips the item's padding.
              }
              walked[0] += bytes;
            });
      }
      MpiBuffer buffer = result;
      if (buffer == null || last == null) {
        return null;
      }
      last.afterReply(() -> buffer.unpack(room.asSlice(0, length)));
      return last;
    }
  }

  private void issueRun(Target target, long offset, long bytes) {
    long most = Packet.MAX_DATA_BYTES - Packet.MAX_DATA_BYTES % item.size();
    long end = Math.min(length, done + bytes);
    for (long at = offset; done < end; ) {
      int piece = (int) Math.min(most, end - done);
      last = target.add(new Command(kind, op, item, at, piece), operands, room, done);
      at += piece;
      done += piece;
    }
  }

  /** Returns the offset of the place, or throws if it is known to reach outside the window. */
  private long start(Target target) {
    long start = place.displacement * target.unit;
    long span = (place.count - 1L) * place.type.extent();
    long low = start + place.type.trueLb() + Math.min(0, span);
    long high = start + place.type.trueLb() + place.type.trueExtent() + Math.max(0, span);
    if (start < 0 || low < 0 || (target.bytes != Target.DYNAMIC && high > target.bytes)) {
      throw (start < 0 ? ErrorClass.DISP : ErrorClass.RMA_RANGE)
          .error(
              "targetDisp %d and targetCount %d need bytes %d to %d of rank %d's window%s."
                  .formatted(
                      place.displacement,
                      place.count,
                      low,
                      high - 1,
                      target.rank,
                      target.bytes == Target.DYNAMIC ? "" : ", which has " + target.bytes));
    }
    return start;
  }
}

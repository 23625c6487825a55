package io.mca4j.mpi.core.window;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.mca4j.mpi.core.ErrorClass;
import io.mca4j.mpi.core.MpiBuffer;
import io.mca4j.mpi.core.MpiOp;
import io.mca4j.mpi.core.MpiType;
import io.mca4j.mpi.core.window.Command.Kind;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A window as its target sees it: the memory, the lock, and the signals that have come in. It runs
 * one packet at a time, which makes each command atomic. Any thread may use it.
 */
final class Exposure {
  /** The pieces of memory by the offset at which each starts. */
  private final TreeMap<Long, MemorySegment> regions = new TreeMap<>();

  private final LockQueue lock = new LockQueue();
  private final int[] posts;
  private final int[] completes;

  Exposure(int ranks) {
    posts = new int[ranks];
    completes = new int[ranks];
  }

  /** Adds memory after the last piece that is attached. */
  synchronized void attach(MemorySegment memory) {
    if (memory.isReadOnly()) {
      throw ErrorClass.BASE.error("base is read-only.");
    }
    Map.Entry<Long, MemorySegment> last = regions.lastEntry();
    if (memory.byteSize() > 0) {
      regions.put(last == null ? 0 : last.getKey() + last.getValue().byteSize(), memory);
    }
  }

  /** Removes the piece that starts where {@code memory} does. */
  synchronized void detach(MemorySegment memory) {
    boolean found =
        regions
            .values()
            .removeIf(
                r -> r.address() == memory.address() && r.heapBase().equals(memory.heapBase()));
    if (!found && memory.byteSize() > 0) {
      throw ErrorClass.BASE.error("base is not attached to this window.");
    }
  }

  /** Takes one of the POSTs or COMPLETEs that a rank has sent, if there is one. */
  synchronized boolean tryTake(Kind signal, int rank) {
    int[] counts = signal == Kind.POST ? posts : completes;
    if (counts[rank] == 0) {
      return false;
    }
    counts[rank]--;
    return true;
  }

  /** Carries out a packet, and hands over its reply: at once, or when its lock is granted. */
  synchronized void serve(MemorySegment packet, Consumer<MemorySegment> answer) {
    int replyBytes = 1;
    for (long at = 0; at < packet.byteSize(); ) {
      Command command = Command.read(packet, at);
      replyBytes += command.fetchedBytes();
      at += Command.HEADER_BYTES + command.operandBytes();
    }
    MemorySegment reply = MemorySegment.ofArray(new byte[replyBytes]);
    long fetched = 1;
    for (long at = 0; at < packet.byteSize(); ) {
      Command command = Command.read(packet, at);
      MemorySegment operands = packet.asSlice(at + Command.HEADER_BYTES, command.operandBytes());
      switch (command.kind()) {
        case LOCK_SHARED, LOCK_EXCLUSIVE -> {
          lock.lock(command.kind() == Kind.LOCK_EXCLUSIVE, () -> answer.accept(reply));
          return;
        }
        case UNLOCK -> lock.unlock();
        case POST -> posts[(int) command.offset()]++;
        case COMPLETE -> completes[(int) command.offset()]++;
        default -> {
          if (!access(command, operands, reply.asSlice(fetched, command.fetchedBytes()))) {
            reply.set(JAVA_BYTE, 0, Packet.OUT_OF_RANGE);
          }
        }
      }
      fetched += command.fetchedBytes();
      at += Command.HEADER_BYTES + command.operandBytes();
    }
    answer.accept(reply);
  }

  /** Returns false, and does nothing, unless the command lies within one piece of memory. */
  private boolean access(Command command, MemorySegment operands, MemorySegment result) {
    MpiType type = command.type();
    boolean padded = type.size() != type.extent();
    long span = padded ? type.trueExtent() : command.length();
    Map.Entry<Long, MemorySegment> region = regions.floorEntry(command.offset());
    if (region == null
        || command.offset() - region.getKey() > region.getValue().byteSize() - span) {
      return false;
    }
    MemorySegment memory = region.getValue().asSlice(command.offset() - region.getKey(), span);
    if (padded) {
      MpiBuffer item = MpiBuffer.of(memory, 0, 1, type, "window");
      MemorySegment packed = item.packedCopy();
      apply(command, operands, packed, result);
      item.unpack(packed);
    } else {
      apply(command, operands, memory, result);
    }
    return true;
  }

  private static void apply(
      Command command, MemorySegment operands, MemorySegment data, MemorySegment result) {
    if (command.kind().fetches) {
      result.copyFrom(data);
    }
    if (command.kind() == Kind.COMPARE_AND_SWAP) {
      if (data.mismatch(operands.asSlice(command.length())) < 0) {
        data.copyFrom(operands.asSlice(0, command.length()));
      }
    } else if (command.kind() != Kind.GET) {
      if (command.op() == MpiOp.REPLACE) {
        data.copyFrom(operands);
      } else {
        command.op().combine(command.type(), operands, data);
      }
    }
  }
}

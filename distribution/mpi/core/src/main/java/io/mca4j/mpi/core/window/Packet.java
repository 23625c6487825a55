package io.mca4j.mpi.core.window;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.mca4j.oob.Notices;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Commands for one target, and the places for what they fetch. Its one reply is an outcome byte and
 * then the fetched data, end to end.
 *
 * <p>Threads: one fills it; once it is sent, whichever takes the reply.
 */
final class Packet {
  /** The most bytes in a packet or a reply. */
  static final int MAX_BYTES = Notices.MAX_BYTES - NoticeChannel.HEADER_BYTES;

  /** The most data in one command. */
  static final int MAX_DATA_BYTES = MAX_BYTES - Command.HEADER_BYTES;

  static final byte DONE = 0;

  /** Some command lay outside the window, and was skipped. */
  static final byte OUT_OF_RANGE = 1;

  private final List<MemorySegment> results = new ArrayList<>();
  private final List<Runnable> afterReply = new ArrayList<>();
  private final Runnable onOutOfRange;
  private byte[] commands = new byte[64];
  private int length;
  private int replyLength = 1;
  private volatile boolean answered;

  Packet(Runnable onOutOfRange) {
    this.onOutOfRange = onOutOfRange;
  }

  boolean hasRoomFor(Command command) {
    return length + Command.HEADER_BYTES + command.operandBytes() <= MAX_BYTES
        && replyLength + command.fetchedBytes() <= MAX_BYTES;
  }

  /** Copies the operands, and keeps the result; both from byte {@code at} on. */
  void add(Command command, MemorySegment operands, MemorySegment result, long at) {
    int start = length;
    length += Command.HEADER_BYTES + command.operandBytes();
    if (length > commands.length) {
      commands = Arrays.copyOf(commands, Math.clamp(2L * commands.length, length, MAX_BYTES));
    }
    MemorySegment packet = MemorySegment.ofArray(commands);
    command.write(packet, start);
    if (command.operandBytes() > 0) {
      MemorySegment.copy(
          operands, at, packet, start + (long) Command.HEADER_BYTES, command.operandBytes());
    }
    if (command.fetchedBytes() > 0) {
      results.add(result.asSlice(at, command.fetchedBytes()));
      replyLength += command.fetchedBytes();
    }
  }

  void afterReply(Runnable action) {
    afterReply.add(action);
  }

  MemorySegment bytes() {
    return MemorySegment.ofArray(commands).asSlice(0, length);
  }

  void onReply(MemorySegment reply) {
    try {
      if (reply.get(JAVA_BYTE, 0) != DONE) {
        onOutOfRange.run();
      }
      long at = 1;
      for (MemorySegment result : results) {
        result.copyFrom(reply.asSlice(at, result.byteSize()));
        at += result.byteSize();
      }
      afterReply.forEach(Runnable::run);
    } finally {
      answered = true;
    }
  }

  boolean isAnswered() {
    return answered;
  }
}

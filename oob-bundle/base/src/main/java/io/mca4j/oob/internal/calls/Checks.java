package io.mca4j.oob.internal.calls;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Oob;
import io.mca4j.oob.internal.match.Group;
import java.lang.foreign.MemorySegment;

/** Refuses bad arguments before a call changes anything. */
final class Checks {
  private Checks() {}

  static void send(Group group, MemorySegment payload, int destination, int tag) {
    open(group);
    rank("send to", destination, group.size());
    buffer(payload);
    if (tag == Oob.ANY_TAG) {
      throw bad("A send needs a tag, not the wildcard.");
    }
    if (payload.byteSize() > Oob.MAX_MESSAGE_BYTES) {
      throw bad(
          "A message holds at most "
              + Oob.MAX_MESSAGE_BYTES
              + " bytes, not "
              + payload.byteSize()
              + ".");
    }
  }

  static void receive(Group group, MemorySegment buffer, int source) {
    source(group, source);
    target(buffer);
  }

  static void target(MemorySegment buffer) {
    buffer(buffer);
    if (buffer.isReadOnly()) {
      throw bad("Cannot receive into a read-only segment.");
    }
  }

  static void source(Group group, int source) {
    open(group);
    if (source != Oob.ANY_SOURCE) {
      rank("receive from", source, group.size());
    }
  }

  private static void open(Group group) {
    if (group.matcher.isClosed()) {
      throw new McaException(Kind.BAD_STATE, "This group of ranks is closed.");
    }
  }

  static void rank(String verb, int rank, int size) {
    if (rank < 0 || rank >= size) {
      throw bad("Cannot " + verb + " rank " + rank + ": there are ranks 0 to " + (size - 1) + ".");
    }
  }

  static void buffer(MemorySegment buffer) {
    if (!buffer.scope().isAlive() || !buffer.isAccessibleBy(Thread.currentThread())) {
      throw bad("The buffer's arena is closed, or confined to another thread.");
    }
  }

  static void context(int own, int[] ranks, int[] contexts, int size) {
    if (ranks.length != contexts.length) {
      throw bad(ranks.length + " ranks need as many contexts, not " + contexts.length + ".");
    }
    int least = own;
    for (int member = 0; member < ranks.length; member++) {
      rank("make a group with", ranks[member], size);
      least = Math.min(least, contexts[member]);
    }
    if (least <= 0) {
      throw bad("A context's id is 1 or more, not " + least + ".");
    }
  }

  static McaException bad(String message) {
    return new McaException(Kind.BAD_ARGUMENT, message);
  }
}

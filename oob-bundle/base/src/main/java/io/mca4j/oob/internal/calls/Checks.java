package io.mca4j.oob.internal.calls;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.oob.Oob;
import java.lang.foreign.MemorySegment;

/** Refuses bad arguments before a call changes anything. */
final class Checks {
  private final int size;

  Checks(int size) {
    this.size = size;
  }

  void send(MemorySegment payload, int destination, int tag) {
    rank("send to", destination);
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

  void receive(MemorySegment buffer, int source) {
    source(source);
    buffer(buffer);
    if (buffer.isReadOnly()) {
      throw bad("Cannot receive into a read-only segment.");
    }
  }

  void source(int source) {
    if (source != Oob.ANY_SOURCE) {
      rank("receive from", source);
    }
  }

  void rank(String verb, int rank) {
    if (rank < 0 || rank >= size) {
      throw bad(
          "Cannot " + verb + " rank " + rank + ": this job has ranks 0 to " + (size - 1) + ".");
    }
  }

  static void buffer(MemorySegment buffer) {
    if (!buffer.scope().isAlive() || !buffer.isAccessibleBy(Thread.currentThread())) {
      throw bad("The buffer's arena is closed, or confined to another thread.");
    }
  }

  static McaException bad(String message) {
    return new McaException(Kind.BAD_ARGUMENT, message);
  }
}

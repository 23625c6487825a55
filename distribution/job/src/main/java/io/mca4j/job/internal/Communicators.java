package io.mca4j.job.internal;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;
import static io.mca4j.framework.McaException.Kind.LIMIT;
import static io.mca4j.framework.McaException.Kind.UNSUPPORTED;

import io.mca4j.coll.Coll;
import io.mca4j.coll.Collectives;
import io.mca4j.framework.McaException;
import io.mca4j.job.Communicator;
import io.mca4j.oob.Oob;
import io.mca4j.wireup.Identity;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * The table of a rank's open communicators, and what they share. Threads: any.
 *
 * <p>From log format 2 on, a checkpoint has the table in front of the program's bytes. All numbers
 * are little-endian ints.
 *
 * <pre>
 * table:  its length in bytes, its version, the next id, then an entry for each communicator
 * entry:  id, rank (-1 in an intercommunicator), size, (job rank, id) of each member,
 *         the length of coll's state, that state
 * </pre>
 */
final class Communicators {
  static final int WORLD = 0;
  static final int SELF = 1;

  private static final int VERSION = 1;
  private static final int HEADER_BYTES = 3 * Integer.BYTES;

  /** An id must leave room for its two contexts in an int. */
  private static final int MAX_IDS = 1 << 30;

  final Oob oob;
  final Coll coll;
  final Completions waits;
  final Identity identity;

  /** The log knows no contexts, and its collectives must be repeated byte for byte. */
  private final boolean format1;

  // Guarded by this.
  private final Map<Integer, Messaging> open = new TreeMap<>();
  private int nextId = SELF + 1;

  Communicators(Oob oob, Coll coll, Identity identity, boolean format1) {
    this.oob = oob;
    this.coll = coll;
    this.identity = identity;
    this.format1 = format1;
    waits = new Completions(oob, coll);
  }

  Collectives openCollectives(Members group) {
    return format1
        ? coll.openFormat1()
        : coll.open(group.collectiveContext(oob), group.rank, group.size());
  }

  synchronized int newId() {
    checkContexts();
    if (open.size() >= Communicator.MAX_OPEN) {
      throw failure(
          LIMIT, open.size() + " communicators are open, which is the limit. Close some.");
    }
    if (nextId == MAX_IDS) {
      throw failure(LIMIT, "it has made 2^30 communicators, which is the limit. Reuse them.");
    }
    return nextId++;
  }

  private void checkContexts() {
    if (format1) {
      throw failure(
          UNSUPPORTED,
          "the job's log has format 1, which holds no communicator but the job. Start the job over"
              + " with an empty log folder, under this release's vprotocol pessimist.");
    }
  }

  synchronized boolean hasMadeAny() {
    return nextId > SELF + 1;
  }

  synchronized <T extends Messaging> T add(T communicator) {
    open.put(communicator.id(), communicator);
    return communicator;
  }

  synchronized void remove(Messaging communicator) {
    open.remove(communicator.id());
  }

  synchronized Communicator self() {
    if (open.get(SELF) instanceof Communicator self) {
      return self;
    }
    checkContexts();
    Members alone = new Members(SELF, 0, new int[] {identity.rank()}, new int[] {SELF});
    return add(new OobCommunicator(this, alone));
  }

  synchronized <T> T find(int id, Class<T> kind) {
    Object found = id == SELF ? self() : open.get(id);
    if (found == null || !kind.isInstance(found)) {
      throw failure(
          BAD_ARGUMENT, "bad id " + id + ". No open " + kind.getSimpleName() + " has it.");
    }
    return kind.cast(found);
  }

  /** Returns the bytes that go in front of a checkpoint. */
  synchronized MemorySegment encode() {
    if (format1) {
      return MemorySegment.NULL;
    }
    Map<Members, byte[]> entries = new LinkedHashMap<>();
    int bytes = HEADER_BYTES;
    for (Messaging each : open.values()) {
      byte[] state = each instanceof CollectiveMessaging full ? full.collState() : new byte[0];
      entries.put(each.group, state);
      bytes = Math.addExact(bytes, each.group.storedBytes() + Integer.BYTES + state.length);
    }
    ByteBuffer out = littleEndian(ByteBuffer.allocate(bytes));
    out.putInt(bytes).putInt(VERSION).putInt(nextId);
    entries.forEach(
        (group, state) -> {
          group.write(out);
          out.putInt(state.length).put(state);
        });
    return MemorySegment.ofBuffer(out.flip());
  }

  /** Returns the part of a checkpoint that came from {@link #encode}. */
  MemorySegment encodedIn(MemorySegment checkpoint) {
    if (format1) {
      return MemorySegment.NULL;
    }
    ByteBuffer in = littleEndian(checkpoint.asSlice(0, HEADER_BYTES).asByteBuffer());
    int bytes = in.getInt();
    int version = in.getInt();
    if (version != VERSION) {
      throw failure(
          UNSUPPORTED,
          "the checkpoint's table of communicators has version "
              + version
              + ", and this mca4j reads version "
              + VERSION
              + ". Use the mca4j that wrote it.");
    }
    return checkpoint.asSlice(0, bytes);
  }

  /** Opens the communicators of a checkpoint again. */
  synchronized void decode(byte[] encoded) {
    if (format1) {
      return;
    }
    ByteBuffer in = littleEndian(ByteBuffer.wrap(encoded)).position(2 * Integer.BYTES);
    nextId = in.getInt();
    while (in.hasRemaining()) {
      Members group = Members.read(in);
      byte[] state = new byte[in.getInt()];
      in.get(state);
      if (group.rank == Members.REMOTE) {
        add(new OobIntercommunicator(this, group));
      } else if (open.get(group.id) instanceof CollectiveMessaging worldOrSelf) {
        worldOrSelf.restoreColl(state);
      } else {
        add(new OobCommunicator(this, group)).restoreColl(state);
      }
    }
  }

  private static ByteBuffer littleEndian(ByteBuffer buffer) {
    return buffer.order(ByteOrder.LITTLE_ENDIAN);
  }

  McaException failure(McaException.Kind kind, String problem) {
    return new McaException(kind, "Rank " + identity.rank() + ": " + problem);
  }
}

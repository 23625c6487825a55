package io.mca4j.job.internal;

import static io.mca4j.framework.McaException.Kind.BAD_ARGUMENT;
import static io.mca4j.framework.McaException.Kind.BAD_STATE;

import io.mca4j.coll.Coll;
import io.mca4j.coll.Operation;
import io.mca4j.job.Communicator;
import io.mca4j.job.Intercommunicator;
import io.mca4j.job.Job;
import io.mca4j.mpool.Block;
import io.mca4j.mpool.Pools;
import io.mca4j.oob.Oob;
import io.mca4j.vprotocol.Checkpoints;
import io.mca4j.wireup.Identity;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The world's communicator, with what a rank has only once. */
final class OobJob extends OobCommunicator implements Job {
  private final Pools pools;
  private final Checkpoints checkpoints;
  private final BooleanSupplier threadMultiple;
  private final AtomicBoolean finished = new AtomicBoolean();

  OobJob(
      Oob oob,
      Coll coll,
      Identity identity,
      Pools pools,
      Checkpoints checkpoints,
      BooleanSupplier threadMultiple) {
    super(
        new Communicators(oob, coll, identity, checkpoints.logVersion() == 1),
        Members.world(identity.rank(), identity.size()));
    this.pools = pools;
    this.checkpoints = checkpoints;
    this.threadMultiple = threadMultiple;
    table.add(this);
  }

  @Override
  public Communicator self() {
    return table.self();
  }

  @Override
  public Communicator communicator(int id) {
    return table.find(id, Communicator.class);
  }

  @Override
  public Intercommunicator intercommunicator(int id) {
    return table.find(id, Intercommunicator.class);
  }

  @Override
  public void combine(Operation operation, MemorySegment input, MemorySegment inOut) {
    table.coll.combine(operation, input, inOut);
  }

  @Override
  public Block allocate(long bytes) {
    return pools.allocate(bytes);
  }

  @Override
  public Block allocate(long bytes, long alignment, String hints) {
    return pools.allocate(bytes, alignment, hints);
  }

  @Override
  public Pools pools() {
    return pools;
  }

  @Override
  public long clock() {
    return table.oob.clock();
  }

  @Override
  public String host() {
    String present = table.identity.host();
    if (!logged()) {
      return present;
    }
    char[] name = Arrays.copyOf(present.toCharArray(), (int) table.oob.decide(present.length()));
    for (int i = 0; i < name.length; i++) {
      name[i] = (char) table.oob.decide(name[i]);
    }
    return new String(name);
  }

  @Override
  public boolean logged() {
    return checkpoints.logged();
  }

  @Override
  public void checkpoint(MemorySegment... state) {
    if (!logged()) {
      return;
    }
    if (!waits.mayBlock()) {
      throw failure(
          BAD_STATE, "a checkpoint is refused while a collective is pending. Wait for it first.");
    }
    List<MemorySegment> parts = new ArrayList<>(List.of(state));
    parts.addFirst(table.encode());
    checkpoints.save(parts);
  }

  @Override
  public Optional<MemorySegment> restoreBytes() {
    List<MemorySegment> copy = new ArrayList<>();
    restoreWith(
        saved -> {
          // Over longs, so that the program can read any primitive from it.
          long[] words = new long[Math.toIntExact(Math.ceilDiv(saved.byteSize(), Long.BYTES))];
          copy.add(MemorySegment.ofArray(words).asSlice(0, saved.byteSize()).copyFrom(saved));
        });
    return copy.stream().findFirst();
  }

  @Override
  public boolean restore(MemorySegment... state) {
    return restoreWith(saved -> distribute(saved, state));
  }

  private boolean restoreWith(Consumer<MemorySegment> reader) {
    if (logged() && table.hasMadeAny()) {
      throw failure(
          BAD_STATE,
          "restore must be called once, before any message and before any communicator is made.");
    }
    // The reader runs under oob's exclusion, where no context can be opened.
    List<byte[]> encoded = new ArrayList<>();
    boolean found =
        checkpoints.restore(
            saved -> {
              MemorySegment front = table.encodedIn(saved);
              reader.accept(saved.asSlice(front.byteSize()));
              encoded.add(front.toArray(ValueLayout.JAVA_BYTE));
            });
    encoded.forEach(table::decode);
    return found;
  }

  private void distribute(MemorySegment saved, MemorySegment[] state) {
    long room = Arrays.stream(state).mapToLong(MemorySegment::byteSize).sum();
    if (room != saved.byteSize()) {
      throw failure(
          BAD_ARGUMENT,
          "the checkpoint holds "
              + saved.byteSize()
              + " bytes, but restore was given "
              + room
              + ". Pass the same parts as to checkpoint, or use restoreBytes.");
    }
    long offset = 0;
    for (MemorySegment part : state) {
      part.copyFrom(saved.asSlice(offset, part.byteSize()));
      offset += part.byteSize();
    }
  }

  @Override
  public void exit(int status) {
    if (status == 0) {
      finish();
    }
    System.exit(status);
  }

  @Override
  public boolean threadMultiple() {
    return threadMultiple.getAsBoolean();
  }

  @Override
  public void finish() {
    if (finished.compareAndSet(false, true)) {
      table.oob.finish();
      checkpoints.discard();
    }
  }
}

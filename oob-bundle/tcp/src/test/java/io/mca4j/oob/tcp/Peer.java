package io.mca4j.oob.tcp;

import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.transport.FrameSink;
import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.LinkEvents;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A module, and a base that checks numbered frames. The test's thread polls it. */
final class Peer implements LinkEvents, FrameSink, AutoCloseable {
  private static final MemorySegment PATTERN = pattern();

  final TcpTransport transport;
  final List<Link> links = new ArrayList<>();
  final List<String> failures = new ArrayList<>();
  final List<String> notes = new ArrayList<>();
  long sent;
  long received;

  private final MemorySegment offHeap = Arena.ofAuto().allocate(1 << 20);
  private final MemorySegment onHeap = MemorySegment.ofArray(new double[128 << 10]);
  private MemorySegment target = offHeap;
  private final Map<Long, MemorySegment> lent = new HashMap<>();
  private boolean finished;

  Peer(Identity identity, TestContext context) throws IOException {
    transport = new TcpTransport(identity, TcpSettings.read(context, identity), context::warn);
    transport.init();
  }

  private static MemorySegment pattern() {
    byte[] bytes = new byte[1025 << 10];
    new Random(1).nextBytes(bytes);
    return Arena.ofAuto().allocateFrom(ValueLayout.JAVA_BYTE, bytes);
  }

  static void pollUntil(BooleanSupplier done, Peer... peers) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (!done.getAsBoolean()) {
      int work = 0;
      for (Peer peer : peers) {
        work += peer.transport.poll(peer);
      }
      if (work == 0) {
        LockSupport.parkNanos(20_000);
      }
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError(
            "Timed out; failures: " + Arrays.stream(peers).map(peer -> peer.failures).toList());
      }
    }
  }

  Contact contact() {
    return Contact.parse(transport.contact());
  }

  InetSocketAddress address() {
    return contact().addresses().getFirst();
  }

  /** Returns this module's contact with other addresses. */
  URI at(InetSocketAddress... addresses) {
    return new Contact(contact().id(), contact().host(), contact().tls(), List.of(addresses)).uri();
  }

  long counter(String name) {
    return transport.counters().get(name);
  }

  boolean trySend(int length, boolean more) {
    boolean taken = links.getFirst().trySend(sent, length, PATTERN, sent % 1000, length, more);
    sent += taken ? 1 : 0;
    return taken;
  }

  /** Lends a frame from memory that is spoilt as soon as the link says that it is free. */
  boolean tryLend(int length) {
    Link link = links.getFirst();
    for (long number : List.copyOf(lent.keySet())) {
      if (!link.isLent(number)) {
        lent.remove(number).fill((byte) 0);
      }
    }
    MemorySegment payload =
        Arena.ofAuto().allocate(length).copyFrom(PATTERN.asSlice(sent % 1000, length));
    if (!link.tryLend(sent, length, payload, 0, length)) {
      return false;
    }
    lent.put(sent++, payload);
    return true;
  }

  @Override
  public FrameSink onOpen(Link link, int rank) {
    links.add(link);
    return this;
  }

  @Override
  public void onFailure(Link link, String reason) {
    failures.add(reason);
    link.close();
  }

  @Override
  public void onNote(int rank, String note) {
    notes.add(note);
  }

  @Override
  public void onFrame(
      long number, long expectedLength, MemorySegment payload, long offset, int length) {
    long from = number % 1000;
    if (number != received
        || length != expectedLength
        || MemorySegment.mismatch(payload, offset, offset + length, PATTERN, from, from + length)
            >= 0) {
      throw new AssertionError("Frame " + received + " arrived damaged, as frame " + number);
    }
    received++;
  }

  @Override
  public MemorySegment target(long number, long word1, int length) {
    target = number % 3 == 0 ? offHeap : onHeap;
    return number % 3 == 2 ? null : target.asSlice(0, length);
  }

  @Override
  public void onFilled(long number, long word1, int length) {
    onFrame(number, word1, target, 0, length);
  }

  @Override
  public void close() {
    if (!finished) {
      transport.finish();
    }
    finished = true;
  }
}

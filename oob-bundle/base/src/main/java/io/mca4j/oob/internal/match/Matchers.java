package io.mca4j.oob.internal.match;

import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/** The matcher of each context in use, and the arrivals that they all reuse. */
public final class Matchers {
  private static final int MAX_SPARE_ARRIVALS = 128 << 10;
  private static final long MAX_SPARE_BYTES = 8 << 20;

  /** Holds the messages that probes have claimed. Nothing is matched against it. */
  public final Matcher claimed = new Matcher(-1);

  private final Matcher world = new Matcher(0);
  private final KeyedQueues byContext = new KeyedQueues();
  private final ArrayDeque<Arrival> spare = new ArrayDeque<>();
  private long spareBytes;

  /** A message may come before its context is opened here, so this makes a missing one. */
  public Matcher of(int context) {
    if (context == 0) {
      return world;
    }
    if (byContext.first(context) instanceof Matcher matcher) {
      return matcher;
    }
    Matcher matcher = new Matcher(context);
    byContext.add(context, matcher);
    return matcher;
  }

  private Stream<Matcher> all() {
    return Stream.concat(
        Stream.of(world, claimed), byContext.members().stream().map(Matcher.class::cast));
  }

  public List<Op> receives() {
    return all().flatMap(matcher -> matcher.receives().stream()).toList();
  }

  public List<Arrival> arrivals() {
    return all().flatMap(matcher -> matcher.arrivals().stream()).toList();
  }

  public long receiveCount() {
    return all().mapToLong(matcher -> matcher.receives).sum();
  }

  public long arrivalCount() {
    return all().mapToLong(matcher -> matcher.arrivals).sum();
  }

  public Arrival newArrival(int source, int context, int tag, long sequence, long bytes) {
    Arrival arrival = spare.isEmpty() ? new Arrival() : spare.removeLast();
    spareBytes -= arrival.store.byteSize();
    arrival.source = source;
    arrival.context = context;
    arrival.tag = tag;
    arrival.sequence = sequence;
    arrival.bytes = bytes;
    arrival.eager = false;
    return arrival;
  }

  public void recycle(Arrival arrival) {
    arrival.localSend = null;
    if (spare.size() < MAX_SPARE_ARRIVALS
        && spareBytes + arrival.store.byteSize() <= MAX_SPARE_BYTES) {
      spareBytes += arrival.store.byteSize();
      spare.add(arrival);
    }
  }
}

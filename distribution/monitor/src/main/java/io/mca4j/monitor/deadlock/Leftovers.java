package io.mca4j.monitor.deadlock;

import io.mca4j.oob.inspect.Inspection;
import io.mca4j.oob.inspect.Inspection.Envelope;
import io.mca4j.oob.inspect.Inspection.Role;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Collects the messages that a rank never received and the requests that never completed. */
public final class Leftovers implements Inspection.Observer {
  private static final int MAX_LISTED = 3;

  private final Set<Envelope> first = new LinkedHashSet<>();
  private long messages;
  private long requests;

  @Override
  public synchronized void onLeftover(Envelope envelope) {
    if (Envelopes.isCollective(envelope)) {
      return;
    }
    if (envelope.role() == Role.HELD) {
      messages++;
    } else {
      requests++;
    }
    if (first.size() < MAX_LISTED) {
      first.add(envelope);
    }
  }

  /** Returns the one warning about them all, if there are any. */
  public synchronized Optional<String> warning(int rank) {
    if (first.isEmpty()) {
      return Optional.empty();
    }
    List<String> counts = new ArrayList<>();
    if (messages > 0) {
      counts.add(messages + (messages == 1 ? " message" : " messages") + " never received");
    }
    if (requests > 0) {
      counts.add(requests + (requests == 1 ? " request" : " requests") + " never completed");
    }
    List<String> listed =
        first.stream().map(e -> Envelopes.describe(e, Envelopes.peer(e))).toList();
    String lead = messages + requests > listed.size() ? ", such as " : ": ";
    return Optional.of(
        "rank "
            + rank
            + " finished with "
            + String.join(" and ", counts)
            + lead
            + String.join("; ", listed)
            + ".");
  }
}

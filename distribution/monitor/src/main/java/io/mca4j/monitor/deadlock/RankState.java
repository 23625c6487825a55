package io.mca4j.monitor.deadlock;

import io.mca4j.monitor.stack.CallSite;
import io.mca4j.oob.inspect.Inspection;
import io.mca4j.oob.inspect.Inspection.Envelope;
import io.mca4j.oob.inspect.Inspection.Role;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rank's answer to the detector. See {@link Inspection.Snapshot}.
 *
 * @param round the question that it answers
 * @param threaded another of its threads might send while this one waits
 * @param call the call that it waits in; null if it has finished, or was not asked
 */
public record RankState(
    long round,
    int rank,
    boolean stuck,
    boolean threaded,
    long stamp,
    long balance,
    @Nullable CallSite call,
    List<Envelope> envelopes) {
  List<Envelope> awaited() {
    return envelopes.stream().filter(envelope -> envelope.role() != Role.HELD).toList();
  }

  List<Envelope> held() {
    return envelopes.stream().filter(envelope -> envelope.role() == Role.HELD).toList();
  }
}

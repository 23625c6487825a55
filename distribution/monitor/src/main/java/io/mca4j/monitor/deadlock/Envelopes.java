package io.mca4j.monitor.deadlock;

import io.mca4j.oob.Oob;
import io.mca4j.oob.inspect.Inspection.Envelope;

/**
 * Puts envelopes into words. The communicator with id k has context 2k, and 2k + 1 for collectives.
 */
final class Envelopes {
  private Envelopes() {}

  static boolean isCollective(Envelope envelope) {
    return envelope.context() % 2 == 1 || envelope.tag() < Oob.ANY_TAG;
  }

  static String communicator(Envelope envelope) {
    int id = envelope.context() / 2;
    return id == 0 ? "the world" : id == 1 ? "self" : "communicator " + id;
  }

  static String peer(Envelope envelope) {
    return envelope.rank() == Oob.ANY_SOURCE ? "any rank" : "rank " + envelope.rank();
  }

  static String tag(Envelope envelope) {
    return envelope.tag() == Oob.ANY_TAG ? "any tag" : "tag " + envelope.tag();
  }

  static String describe(Envelope envelope, String peer) {
    String what =
        switch (envelope.role()) {
          case SEND -> "a send of " + envelope.bytes() + " bytes to ";
          case RECEIVE -> "a receive from ";
          case HELD -> "a message of " + envelope.bytes() + " bytes from ";
        };
    return what + peer + " with " + tag(envelope) + " on " + communicator(envelope);
  }
}

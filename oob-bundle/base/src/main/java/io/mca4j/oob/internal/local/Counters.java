package io.mca4j.oob.internal.local;

import java.util.LinkedHashMap;
import java.util.Map;

/** Written under the gate, and read without it: a reading may be a moment old. */
public final class Counters {
  public long sent;
  public long sentBytes;
  public long received;
  public long receivedBytes;
  public long unexpected;
  public long rendezvous;
  public long noCredit;
  public long linkFull;
  public long overtaken;
  public long linksOpened;
  public long sleeps;
  public long backgroundTurns;
  public long resent;
  public long dropped;

  public Map<String, Long> read() {
    Map<String, Long> all = new LinkedHashMap<>();
    all.put("messages_sent", sent);
    all.put("bytes_sent", sentBytes);
    all.put("messages_received", received);
    all.put("bytes_received", receivedBytes);
    all.put("unexpected_messages", unexpected);
    all.put("rendezvous_sends", rendezvous);
    all.put("sends_without_credit", noCredit);
    all.put("sends_queued", linkFull);
    all.put("messages_put_back_in_order", overtaken);
    all.put("links_opened", linksOpened);
    all.put("sleeps", sleeps);
    all.put("background_turns", backgroundTurns);
    all.put("messages_resent", resent);
    all.put("duplicates_dropped", dropped);
    return all;
  }
}

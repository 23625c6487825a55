package io.mca4j.launcher.profile;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Writes Chrome's trace format: a process for each rank, an event for each call, a flow for each
 * message.
 */
final class TraceWriter {
  private record MessageId(int source, int destination, long sequence) {}

  /** One end of a flow. */
  private record End(int rank, long thread, long atNs, boolean inCall, long bytes) {}

  private final JsonWriter json;
  private final Map<MessageId, End> sends = new LinkedHashMap<>();
  private final Map<MessageId, End> matches = new HashMap<>();
  private long dropped;

  private TraceWriter(JsonWriter json) {
    this.json = json;
  }

  /** Returns how many events the ranks dropped at their limit. */
  static long write(Recording recording, String program, Writer out) throws IOException {
    TraceWriter trace = new TraceWriter(new JsonWriter(out));
    trace.json.beginObject().name("traceEvents").beginArray();
    for (Recording.Part part : recording.parts) {
      trace.write(part);
    }
    trace.writeFlows();
    trace.json.endArray().name("displayTimeUnit").value("ns");
    trace.json.name("otherData").beginObject().name("program").value(program);
    trace.json.name("droppedEvents").value(trace.dropped).endObject().endObject().flush();
    return trace.dropped;
  }

  private void write(Recording.Part part) throws IOException {
    int rank = part.rank();
    begin("M", "process_name", rank, 0, 0).name("args").beginObject();
    json.name("name").value("rank " + rank + " on " + part.host()).endObject().endObject();
    if (part.incarnation() > 0) {
      mark("restart " + part.incarnation(), rank, part.beginNs());
    }
    OpenCall open = new OpenCall();
    part.read(
        (kind, n, t, a, b, c, texts) -> {
          long at = t + part.offsetNs();
          open.accept(kind, n, t, a, b, c, texts);
          switch (kind) {
            case CALL -> call(texts.get(n), rank, b, at, a - t);
            case SWAP -> mark(texts.get(n), rank, at);
            // A replay repeats both ends, and the first of each is the one that belongs together.
            case SEND ->
                sends.putIfAbsent(new MessageId(rank, n, a), new End(rank, c, at, true, b));
            case MATCH ->
                matches.putIfAbsent(new MessageId(n, rank, a), new End(rank, c, at, b == 1, 0));
            case PERIOD -> dropped += c;
            default -> {}
          }
        });
    if (open.name != null) {
      long at = open.startNs + part.offsetNs();
      call(open.name + " (unfinished)", rank, open.thread, at, part.endNs() - at);
    }
  }

  private void writeFlows() throws IOException {
    long id = 0;
    for (Map.Entry<MessageId, End> send : sends.entrySet()) {
      End from = send.getValue();
      End to = matches.get(send.getKey());
      if (to != null) {
        flow("s", ++id, from, from.atNs())
            .name("args")
            .beginObject()
            .name("bytes")
            .value(from.bytes())
            .endObject()
            .endObject();
        // What is left of the clocks' error must not make a message arrive before it was sent.
        flow("f", id, to, Math.max(to.atNs(), from.atNs()));
        (to.inCall() ? json.name("bp").value("e") : json).endObject();
      }
    }
  }

  private JsonWriter flow(String phase, long id, End end, long atNs) throws IOException {
    return begin(phase, "message", end.rank(), end.thread(), atNs)
        .name("cat")
        .value("message")
        .name("id")
        .value(id);
  }

  private void call(String name, int rank, long thread, long atNs, long tookNs) throws IOException {
    begin("X", name, rank, thread, atNs)
        .name("cat")
        .value("call")
        .name("dur")
        .jsonValue(micros(tookNs))
        .endObject();
  }

  private void mark(String name, int rank, long atNs) throws IOException {
    begin("i", name, rank, 0, atNs).name("s").value("p").endObject();
  }

  private JsonWriter begin(String phase, String name, int rank, long thread, long atNs)
      throws IOException {
    json.beginObject().name("ph").value(phase).name("name").value(name);
    return json.name("pid")
        .value(rank)
        .name("tid")
        .value(thread)
        .name("ts")
        .jsonValue(micros(atNs));
  }

  private static String micros(long ns) {
    return BigDecimal.valueOf(ns, 3).toPlainString();
  }
}

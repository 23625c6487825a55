package io.mca4j.wireup.pmi;

import io.mca4j.framework.McaException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The client's side of PMI-1: lines of {@code key=value} words, one reply to each request.
 *
 * <p>Threads: one at a time, except for {@link #abort}.
 */
final class PmiClient {
  /** Servers allow values of 1,024 bytes, but Slurm reads a whole request into as many. */
  private static final int MAX_LINE_CHARS = 1000;

  private static final int MAX_KEY_CHARS = 32;
  private static final int MAX_PARTS = 999;
  private static final char MORE = '+';
  private static final char LAST = '.';

  private final Lines lines;
  private final Duration timeout;
  private String store = "";
  private int partChars;

  PmiClient(Lines lines, Duration timeout) {
    this.lines = lines;
    this.timeout = timeout;
  }

  void init() {
    call("init pmi_version=1 pmi_subversion=1", "response_to_init", timeout);
    Map<String, String> limits = call("get_maxes", "maxes", timeout);
    store = field(call("get_my_kvsname", "my_kvsname", timeout), "kvsname");
    // The limits count C's closing zero, and a part ends in a mark.
    partChars =
        Math.min(
            limit(limits, "vallen_max") - 2,
            MAX_LINE_CHARS
                - "cmd=put kvsname= key= value=.".length()
                - store.length()
                - MAX_KEY_CHARS);
    if (limit(limits, "keylen_max") < MAX_KEY_CHARS || partChars < MAX_KEY_CHARS) {
      throw new McaException("the launcher's keys or values are too short to use: " + limits);
    }
  }

  /** Stores any text, in as many parts as it needs. Others see it after the next barrier. */
  void putText(String key, String text) {
    String encoded =
        Base64.getUrlEncoder()
            .withoutPadding()
            .encodeToString(text.getBytes(StandardCharsets.UTF_8));
    for (int part = 0; part == 0 || part * partChars < encoded.length(); part++) {
      int end = Math.min(encoded.length(), (part + 1) * partChars);
      String value =
          encoded.substring(part * partChars, end) + (end < encoded.length() ? MORE : LAST);
      String request = "put kvsname=" + store + " key=" + key + "-" + part + " value=" + value;
      call(request, "put_result", timeout);
    }
  }

  String getText(String key) {
    StringBuilder encoded = new StringBuilder();
    for (int part = 0; part < MAX_PARTS; part++) {
      String name = key + "-" + part;
      String value = get(name).orElse(null);
      if (value == null) {
        throw new McaException(
            "the launcher has no value for " + name + "; every task must run the same mca4j");
      }
      char mark = value.isEmpty() ? ' ' : value.charAt(value.length() - 1);
      if (mark != MORE && mark != LAST) {
        break;
      }
      encoded.append(value, 0, value.length() - 1);
      if (mark == LAST) {
        return new String(
            Base64.getUrlDecoder().decode(encoded.toString()), StandardCharsets.UTF_8);
      }
    }
    throw new McaException("the launcher has cut short the value of " + key);
  }

  Optional<String> get(String key) {
    Map<String, String> reply =
        exchange("get kvsname=" + store + " key=" + key, "get_result", timeout);
    return succeeded(reply) ? Optional.of(field(reply, "value")) : Optional.empty();
  }

  /** Waits for all ranks, for as long as a starting job may. */
  void barrier() {
    call("barrier_in", "barrier_out", timeout);
  }

  /** Waits for all ranks, however long they compute. */
  void lastBarrier() {
    call("barrier_in", "barrier_out", ChronoUnit.MILLENNIA.getDuration());
  }

  void finish() {
    call("finalize", "finalize_ack", timeout);
  }

  void abort(int status) {
    lines.write("cmd=abort exitcode=" + status);
  }

  private Map<String, String> call(String request, String answer, Duration patience) {
    Map<String, String> reply = exchange(request, answer, patience);
    if (!succeeded(reply)) {
      throw new McaException(
          "the launcher refused %s (rc=%s, %s)"
              .formatted(
                  verb(request), reply.get("rc"), reply.getOrDefault("msg", "no reason given")));
    }
    return reply;
  }

  private Map<String, String> exchange(String request, String answer, Duration patience) {
    lines.write("cmd=" + request);
    String line = lines.read(patience);
    if (line == null) {
      String late =
          answer.equals("barrier_out")
              ? "not every rank has started"
              : "the launcher has not answered " + verb(request);
      throw new McaException(
          "%s within %s s. Check that every task runs mca rank, or raise %s."
              .formatted(late, patience.toSeconds(), PmiComponent.TIMEOUT));
    }
    Map<String, String> reply = new TreeMap<>();
    for (String word : line.split(" ", -1)) {
      int equals = word.indexOf('=');
      if (equals > 0) {
        reply.put(word.substring(0, equals), word.substring(equals + 1));
      }
    }
    if (!answer.equals(reply.get("cmd"))) {
      throw new McaException(
          "the launcher answered %s with %s"
              .formatted(verb(request), reply.getOrDefault("cmd", "something that is not PMI-1")));
    }
    return reply;
  }

  /** Messages show only this much of a request, since a value may be the secret. */
  private static String verb(String request) {
    return request.split(" ", 2)[0];
  }

  private static boolean succeeded(Map<String, String> reply) {
    return reply.getOrDefault("rc", "0").equals("0");
  }

  private static String field(Map<String, String> reply, String name) {
    String value = reply.get(name);
    if (value == null) {
      throw new McaException("the launcher's " + reply.get("cmd") + " has no " + name);
    }
    return value;
  }

  private static int limit(Map<String, String> reply, String name) {
    String text = field(reply, name);
    return text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
  }
}

package io.mca4j.wireup.direct;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What a rank and the coordinator say to each other: a verb's name, then fields of text. */
record Message(Verb verb, List<String> fields) {
  enum Verb {
    /**
     * A rank's first message: its rank, the size, its network, its host's name and its job's id. A
     * rank that has no job yet gives an empty id; one that has adds every rank's incarnation.
     */
    HELLO,
    /** From a rank: the job is logged, so a lost rank may come back. */
    PROTECT,
    /** From a rank: it has finished. */
    LEAVE,
    /** Both ways: a rank and its card. */
    CARD,
    /** Both ways: an exit status and a reason. */
    ABORT,
    /** To a rank: why it is not in a job yet. */
    WAIT,
    /** To a rank: why it never will be. */
    REFUSE,
    /**
     * To a rank: the job's id, the number of ranks on its network, and every rank's incarnation.
     */
    WELCOME,
    /** To a rank: a rank that has come back, and its incarnation. */
    RESTART,
    /** To a rank: a rank that will not come back, and why. */
    FAIL,
    /** To a rank: every rank has finished. */
    RELEASE
  }

  static Message of(Verb verb, Object... fields) {
    return new Message(verb, Arrays.stream(fields).map(String::valueOf).toList());
  }

  Message and(int[] numbers) {
    List<String> all = new ArrayList<>(fields);
    Arrays.stream(numbers).mapToObj(String::valueOf).forEach(all::add);
    return new Message(verb, all);
  }

  String text(int index) {
    return fields.get(index);
  }

  int number(int index) {
    return Integer.parseInt(fields.get(index));
  }

  int[] numbersFrom(int index) {
    return fields.stream().skip(index).mapToInt(Integer::parseInt).toArray();
  }

  byte[] encode() throws IOException {
    var bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(bytes);
    out.writeUTF(verb.name());
    for (String field : fields) {
      out.writeUTF(field);
    }
    return bytes.toByteArray();
  }

  static Message decode(byte[] bytes) throws IOException {
    var in = new DataInputStream(new ByteArrayInputStream(bytes));
    String verb = in.readUTF();
    List<String> fields = new ArrayList<>();
    while (in.available() > 0) {
      fields.add(in.readUTF());
    }
    try {
      return new Message(Verb.valueOf(verb), fields);
    } catch (IllegalArgumentException e) {
      throw new ProtocolException("it sent the unknown message " + verb);
    }
  }
}

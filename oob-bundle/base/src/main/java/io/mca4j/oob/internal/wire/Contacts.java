package io.mca4j.oob.internal.wire;

import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/**
 * How to reach a rank. As text it is the card that the wire-up passes around.
 *
 * @param edition counts the changes of {@code uris} within an incarnation
 * @param logged whether the rank survives restarts; all ranks must agree
 * @param absent why other transports do not serve there, for messages
 */
public record Contacts(
    int incarnation, int edition, boolean logged, String host, String absent, List<URI> uris) {
  private static final int FIXED_FIELDS = 6;

  /** Throws {@link IllegalArgumentException} unless {@link #text} wrote it. */
  public static Contacts parse(String text) {
    String[] fields = text.split(" ", -1);
    if (fields.length < FIXED_FIELDS || !fields[0].equals(Integer.toString(Frame.VERSION))) {
      throw new IllegalArgumentException(
          "its contacts are not in wire version %s; run one version of mca4j on all ranks"
              .formatted(Frame.VERSION));
    }
    return new Contacts(
        Integer.parseInt(fields[1]),
        Integer.parseInt(fields[2]),
        Boolean.parseBoolean(fields[3]),
        URLDecoder.decode(fields[4], StandardCharsets.UTF_8),
        URLDecoder.decode(fields[5], StandardCharsets.UTF_8),
        Stream.of(fields).skip(FIXED_FIELDS).map(URI::create).toList());
  }

  public String text() {
    StringBuilder text = new StringBuilder().append(Frame.VERSION);
    for (Object field : List.of(incarnation, edition, logged, host, absent)) {
      text.append(' ').append(URLEncoder.encode(field.toString(), StandardCharsets.UTF_8));
    }
    for (URI uri : uris) {
      text.append(' ').append(uri.toASCIIString());
    }
    return text.toString();
  }

  public boolean isNewerThan(Contacts other) {
    return incarnation != other.incarnation
        ? incarnation > other.incarnation
        : edition > other.edition;
  }

  /** Returns the transports on offer, in words. */
  public String offer() {
    String names = String.join(", ", uris.stream().map(URI::getScheme).distinct().toList());
    return (names.isEmpty() ? "no transport" : names)
        + (absent.isEmpty() ? "" : " (" + absent + ")");
  }
}

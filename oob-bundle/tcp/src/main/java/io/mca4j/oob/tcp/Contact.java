package io.mca4j.oob.tcp;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * How to reach one module: {@code tcp://10.0.0.1:5000?v=1&id=9f3a&host=node1&also=[fd00::1]:5000}.
 *
 * @param id tells the module from an earlier or later one on the same port
 * @param host for messages only
 */
record Contact(long id, String host, boolean tls, List<InetSocketAddress> addresses) {
  static final int MAX_ADDRESSES = 8;
  private static final int MAX_HOST_CHARS = 64;

  /** Throws IllegalArgumentException, with a reason for the user, if this version cannot use it. */
  static Contact parse(URI uri) {
    Map<String, String> fields = new HashMap<>();
    for (String field : Objects.requireNonNullElse(uri.getRawQuery(), "").split("&", -1)) {
      int equals = field.indexOf('=');
      if (equals > 0) {
        fields.put(field.substring(0, equals), field.substring(equals + 1));
      }
    }
    String version = fields.getOrDefault("v", "none");
    if (!version.equals(Integer.toString(Handshake.VERSION))) {
      throw new IllegalArgumentException(
          "its tcp has wire version " + version + ", and this one has " + Handshake.VERSION);
    }
    try {
      List<InetSocketAddress> addresses = new ArrayList<>();
      String also = fields.get("also");
      for (String each :
          (uri.getRawAuthority() + (also == null ? "" : "," + also)).split(",", MAX_ADDRESSES)) {
        int colon = each.lastIndexOf(':');
        addresses.add(
            new InetSocketAddress(
                InetAddress.ofLiteral(each.substring(0, Math.max(colon, 0))),
                Integer.parseInt(each.substring(colon + 1))));
      }
      return new Contact(
          Long.parseUnsignedLong(fields.getOrDefault("id", ""), 16),
          fields.getOrDefault("host", "unknown"),
          fields.containsKey("tls"),
          List.copyOf(addresses));
    } catch (IllegalArgumentException malformed) {
      throw new IllegalArgumentException("its contact " + uri + " is malformed", malformed);
    }
  }

  URI uri() {
    String name = host.substring(0, Math.min(host.length(), MAX_HOST_CHARS));
    StringBuilder text = new StringBuilder("tcp://").append(show(addresses.getFirst()));
    text.append("?v=").append(Handshake.VERSION).append("&id=").append(Long.toHexString(id));
    text.append("&host=").append(name.replaceAll("[^A-Za-z0-9.-]", "_"));
    if (tls) {
      text.append("&tls=1");
    }
    for (int i = 1; i < addresses.size(); i++) {
      text.append(i == 1 ? "&also=" : ",").append(show(addresses.get(i)));
    }
    return URI.create(text.toString());
  }

  static String show(InetSocketAddress address) {
    String literal = literal(address.getAddress());
    return (address.getAddress() instanceof Inet6Address ? "[" + literal + "]" : literal)
        + ":"
        + address.getPort();
  }

  /** Returns the address without its scope, which names an interface of this host. */
  static String literal(InetAddress address) {
    String text = address.getHostAddress();
    int scope = text.indexOf('%');
    return scope < 0 ? text : text.substring(0, scope);
  }
}

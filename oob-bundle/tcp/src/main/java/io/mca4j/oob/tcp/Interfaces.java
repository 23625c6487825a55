package io.mca4j.oob.tcp;

import io.mca4j.framework.McaContext;
import io.mca4j.framework.McaException;
import io.mca4j.framework.Parameters;
import io.mca4j.wireup.Identity;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses the addresses to listen on. */
final class Interfaces {
  /** One address of one interface. */
  record Local(String name, InetAddress address) {}

  private Interfaces() {}

  static List<InetAddress> choose(Parameters parameters, Identity self) {
    return self.singleHost()
            && parameters.list(TcpSettings.IF_INCLUDE).isEmpty()
            && parameters.list(TcpSettings.IF_EXCLUDE).isEmpty()
        ? List.of(InetAddress.getLoopbackAddress())
        : choose(parameters, self, locals());
  }

  static List<InetAddress> choose(Parameters parameters, Identity self, List<Local> locals) {
    List<Predicate<Local>> include = rules(parameters, TcpSettings.IF_INCLUDE);
    List<Predicate<Local>> exclude = rules(parameters, TcpSettings.IF_EXCLUDE);
    if (!include.isEmpty() && !exclude.isEmpty()) {
      throw parameters.invalid(
          TcpSettings.IF_INCLUDE,
          "cannot be combined with "
              + parameters.describe(TcpSettings.IF_EXCLUDE)
              + ". Set only one of them.");
    }
    Stream<Local> chosen =
        include.isEmpty()
            ? locals.stream()
                .filter(
                    local ->
                        !local.address().isLoopbackAddress()
                            && exclude.stream().noneMatch(rule -> rule.test(local)))
            : include.stream().flatMap(rule -> locals.stream().filter(rule));
    List<InetAddress> addresses =
        chosen
            .map(Local::address)
            .filter(address -> !self.singleHost() || address.isLoopbackAddress())
            .distinct()
            .limit(Contact.MAX_ADDRESSES)
            .toList();
    if (addresses.isEmpty() && self.singleHost()) {
      return List.of(InetAddress.getLoopbackAddress());
    }
    if (addresses.isEmpty() && !(include.isEmpty() && exclude.isEmpty())) {
      throw parameters.invalid(
          include.isEmpty() ? TcpSettings.IF_EXCLUDE : TcpSettings.IF_INCLUDE,
          leavesNone(self, locals));
    }
    return addresses;
  }

  /**
   * Has rank 0 of a job on one host say if the include list matches nothing. It is no error there,
   * since a cluster's settings may also reach a host outside it.
   */
  static void warnOfIdleInclude(McaContext context, Identity self) {
    Parameters parameters = context.parameters();
    List<Predicate<Local>> include = rules(parameters, TcpSettings.IF_INCLUDE);
    if (include.isEmpty() || !self.singleHost() || self.rank() != 0) {
      return;
    }
    List<Local> locals = locals();
    if (include.stream().noneMatch(rule -> locals.stream().anyMatch(rule))) {
      context.warn(
          parameters.describe(TcpSettings.IF_INCLUDE)
              + " "
              + leavesNone(self, locals)
              + " This job has one host and uses loopback, but a job on several would not start.");
    }
  }

  private static String leavesNone(Identity self, List<Local> locals) {
    return locals.stream()
        .map(local -> local.name() + " (" + Contact.literal(local.address()) + ")")
        .collect(
            Collectors.joining(", ", "leaves no interface on " + self.host() + ". It has ", "."));
  }

  /**
   * Lists IPv4 before IPv6. Link-local addresses are left out: their scope means nothing to another
   * host.
   */
  private static List<Local> locals() {
    List<Local> locals = new ArrayList<>();
    try {
      for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
        if (each.isUp()) {
          each.inetAddresses()
              .filter(address -> address instanceof Inet4Address || !address.isLinkLocalAddress())
              .forEach(address -> locals.add(new Local(each.getName(), address)));
        }
      }
    } catch (SocketException failure) {
      throw new McaException(
          "cannot list this host's interfaces: " + failure.getMessage(), failure);
    }
    locals.sort(
        Comparator.comparing((Local local) -> !(local.address() instanceof Inet4Address))
            .thenComparing(Local::name));
    return locals;
  }

  private static List<Predicate<Local>> rules(Parameters parameters, String key) {
    List<Predicate<Local>> rules = new ArrayList<>();
    for (String item : parameters.list(key)) {
      try {
        rules.add(rule(item));
      } catch (IllegalArgumentException malformed) {
        throw parameters.invalid(
            key,
            "has \""
                + item
                + "\", which is neither an interface's name nor a subnet. Write eth0, 10.1.0.0/16"
                + " or fd00::/64, with commas between.");
      }
    }
    return rules;
  }

  private static Predicate<Local> rule(String item) {
    int slash = item.indexOf('/');
    if (slash < 0 && !item.matches("[0-9.]+|.*:.*:.*|.*\\s.*")) {
      return local -> local.name().equals(item);
    }
    String literal = slash < 0 ? item : item.substring(0, slash);
    byte[] network = InetAddress.ofLiteral(literal).getAddress();
    int bits = network.length * Byte.SIZE;
    int hostBits = slash < 0 ? 0 : bits - Integer.parseInt(item.substring(slash + 1));
    // The JDK reads 10.1 as 10.0.0.1, which nobody who writes 10.1/16 means.
    boolean abbreviated =
        !literal.contains(":") && literal.chars().filter(c -> c == '.').count() != 3;
    if (hostBits < 0 || hostBits > bits || abbreviated) {
      throw new IllegalArgumentException(item);
    }
    BigInteger prefix = new BigInteger(1, network).shiftRight(hostBits);
    return local -> {
      byte[] address = local.address().getAddress();
      return address.length == network.length
          && new BigInteger(1, address).shiftRight(hostBits).equals(prefix);
    };
  }
}

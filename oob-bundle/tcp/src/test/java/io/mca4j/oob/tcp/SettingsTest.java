package io.mca4j.oob.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.ParameterException;
import io.mca4j.framework.testing.TestContext;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final Identity SPREAD = new Identity("job", 0, 8, 4, 0, "node0", "secret");
  private static final List<Interfaces.Local> LOCALS =
      List.of(
          local("eth0", "10.1.2.3"),
          local("ib0", "192.168.7.9"),
          local("lo", "127.0.0.1"),
          local("eth0", "fd00::5"),
          local("lo", "::1"));

  private static Interfaces.Local local(String name, String address) {
    return new Interfaces.Local(name, InetAddress.ofLiteral(address));
  }

  private static List<InetAddress> addresses(String list) {
    return items(list).stream().map(InetAddress::ofLiteral).toList();
  }

  private static List<String> items(String list) {
    return list == null ? List.of() : List.of(list.split(" "));
  }

  private static TestContext lists(String include, String exclude) {
    return Defaults.context()
        .with(TcpSettings.IF_INCLUDE, items(include))
        .with(TcpSettings.IF_EXCLUDE, items(exclude));
  }

  @ParameterizedTest
  @CsvSource({
    ",, 10.1.2.3 192.168.7.9 fd00::5",
    "ib0 eth0,, 192.168.7.9 10.1.2.3 fd00::5",
    "10.1.0.0/16,, 10.1.2.3",
    "10.1.2.77/23 absent0,, 10.1.2.3",
    "fd00::/64,, fd00::5",
    "192.168.7.9,, 192.168.7.9",
    "lo,, 127.0.0.1 ::1",
    ", eth0, 192.168.7.9",
    ", 0.0.0.0/0, fd00::5"
  })
  void interfacesAreChosenByNameOrSubnet(String include, String exclude, String expected) {
    assertThat(Interfaces.choose(lists(include, exclude), SPREAD, LOCALS))
        .isEqualTo(addresses(expected));
  }

  @ParameterizedTest
  @CsvSource({",, 127.0.0.1", "eth0,, 127.0.0.1", "::1/128 eth0,, ::1", ", lo, 127.0.0.1"})
  void aJobOnOneHostUsesOnlyLoopback(String include, String exclude, String expected) {
    assertThat(Interfaces.choose(lists(include, exclude), Defaults.identity(0), LOCALS))
        .isEqualTo(addresses(expected));
  }

  @ParameterizedTest
  @CsvSource({"eht0, 1", "eht0 lo, 0", ", 0"})
  void aJobOnOneHostWarnsOnceOfAnIncludeListThatMatchesNothing(String include, int warnings) {
    TestContext context = lists(include, null);
    Interfaces.warnOfIdleInclude(context, Defaults.identity(0));
    Interfaces.warnOfIdleInclude(context, Defaults.identity(1));
    assertThat(context.warnings())
        .hasSize(warnings)
        .allSatisfy(
            line -> assertThat(line).contains(TcpSettings.IF_INCLUDE, "eht0", "lo (127.0.0.1)"));
  }

  @ParameterizedTest
  @CsvSource({
    "eth0, ib0, only one",
    "eht0,, ib0 (192.168.7.9)",
    ", eth0 ib0, leaves no interface",
    "10.1.0.0/33,, 10.1.0.0/16",
    "10.1/16,, 10.1.0.0/16",
    "10.1.0.0/,, 10.1.0.0/16",
    "eth0/8,, 10.1.0.0/16",
    ", 300.1.1.1, 10.1.0.0/16"
  })
  void unusableListsAreRefused(String include, String exclude, String message) {
    assertThatThrownBy(() -> Interfaces.choose(lists(include, exclude), SPREAD, LOCALS))
        .isInstanceOf(ParameterException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "5000:5010, FIRST-LAST",
    "5010-5000, 5000-5010",
    "5000-5001, need 4",
    "5000, has 1 port",
    "0-10, from 1 to 65535",
    "65000-70000, from 1 to 65535",
    "5000-, FIRST-LAST"
  })
  void unusablePortRangesAreRefused(String range, String message) {
    assertThatThrownBy(
            () -> PortRange.read(Defaults.context().with(TcpSettings.PORT_RANGE, range), SPREAD))
        .isInstanceOf(ParameterException.class)
        .hasMessageContainingAll("oob_tcp_port_range=" + range, message);
  }

  @Test
  void aRangeMayHaveSpaces() {
    assertThat(
            PortRange.read(
                Defaults.context().with(TcpSettings.PORT_RANGE, " 5000 - 5003 "), SPREAD))
        .isEqualTo(new PortRange(5000, 5003));
  }

  @Test
  void theLongestContactSurvivesAHandshake() throws IOException {
    InetSocketAddress longest =
        new InetSocketAddress(
            InetAddress.ofLiteral("fdff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"), 65_535);
    Contact contact =
        new Contact(
            -1, "h&é ".repeat(50), true, Collections.nCopies(Contact.MAX_ADDRESSES, longest));
    ByteBuffer request =
        new Handshake(SPREAD)
            .request(new Handshake.Request(Handshake.Purpose.OPEN, 1, 2, 3, 4, 5, contact));
    assertThat(new Handshake(SPREAD).readRequest(request).contact())
        .isEqualTo(new Contact(-1, "h___".repeat(16), true, contact.addresses()));
  }
}

package io.mca4j.oob.tcp;

import io.mca4j.framework.Parameters;
import io.mca4j.wireup.Identity;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ports that listeners may take, both ends included. Port 0 stands for any. */
record PortRange(int first, int last) {
  static final int MAX_PORT = 65_535;

  static PortRange read(Parameters parameters, Identity self) {
    String text = parameters.text(TcpSettings.PORT_RANGE).strip();
    if (text.isEmpty()) {
      return new PortRange(0, 0);
    }
    Matcher form = Pattern.compile("(\\d{1,9})(?:\\s*-\\s*(\\d{1,9}))?").matcher(text);
    if (!form.matches()) {
      throw parameters.invalid(
          TcpSettings.PORT_RANGE, "is not a port range. Write FIRST-LAST, such as 5000-5010.");
    }
    int first = Integer.parseInt(form.group(1));
    int last = form.group(2) == null ? first : Integer.parseInt(form.group(2));
    if (Math.min(first, last) < 1 || Math.max(first, last) > MAX_PORT) {
      throw parameters.invalid(
          TcpSettings.PORT_RANGE,
          "is out of range. Use ports from 1 to " + MAX_PORT + ", or leave it empty for any port.");
    }
    if (first > last) {
      throw parameters.invalid(
          TcpSettings.PORT_RANGE,
          "is reversed. Write the lower port first: " + last + "-" + first + ".");
    }
    PortRange range = new PortRange(first, last);
    if (range.count() < self.localSize()) {
      String ports = range.count() + (range.count() == 1 ? " port" : " ports");
      throw parameters.invalid(
          TcpSettings.PORT_RANGE,
          "has %s, but the %s ranks on %s need %2$s, and %s during a live upgrade. Widen the range."
              .formatted(ports, self.localSize(), self.host(), 2 * self.localSize()));
    }
    return range;
  }

  int count() {
    return last - first + 1;
  }
}

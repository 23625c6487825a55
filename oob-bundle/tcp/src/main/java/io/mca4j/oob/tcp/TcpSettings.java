package io.mca4j.oob.tcp;

import io.mca4j.framework.Parameters;
import io.mca4j.wireup.Identity;
import java.net.InetAddress;
import java.util.List;

/** The component's parameters, checked against each other and against the job. */
record TcpSettings(
    List<InetAddress> addresses,
    PortRange ports,
    boolean tls,
    long peerTimeoutNs,
    long handshakeTimeoutNs,
    long answerTimeoutNs,
    boolean resume,
    int windowBytes,
    int maxFrameBytes,
    int eagerBytes) {
  static final String IF_INCLUDE = "oob_tcp_if_include";
  static final String IF_EXCLUDE = "oob_tcp_if_exclude";
  static final String PORT_RANGE = "oob_tcp_port_range";
  static final String TLS = "oob_tcp_tls";
  static final String PEER_TIMEOUT = "oob_tcp_peer_timeout";
  static final String HANDSHAKE_TIMEOUT = "oob_tcp_handshake_timeout";
  static final String ANSWER_TIMEOUT = "oob_tcp_answer_timeout";
  static final String RESUME = "oob_tcp_resume";
  static final String WINDOW = "oob_tcp_window";
  static final String MAX_FRAME = "oob_tcp_max_frame";
  static final String EAGER_LIMIT = "oob_tcp_eager_limit";

  /** Rarer acknowledgements save nothing, and leave more bytes to keep. */
  private static final int MAX_ACK_EVERY_BYTES = 256 * 1024;

  static TcpSettings read(Parameters parameters, Identity self) {
    int window = (int) parameters.size(WINDOW);
    int frame = (int) Math.min(parameters.size(MAX_FRAME), window / 3);
    return new TcpSettings(
        Interfaces.choose(parameters, self),
        PortRange.read(parameters, self),
        parameters.bool(TLS),
        parameters.duration(PEER_TIMEOUT).toNanos(),
        parameters.duration(HANDSHAKE_TIMEOUT).toNanos(),
        parameters.duration(ANSWER_TIMEOUT).toNanos(),
        parameters.bool(RESUME),
        window,
        frame,
        (int) Math.min(parameters.size(EAGER_LIMIT), frame));
  }

  /**
   * Returns after how many bytes the peer must acknowledge; 0 if none are kept. This plus a frame
   * is less than a window, so a sender never waits for an acknowledgement that is not yet due.
   */
  int ackEveryBytes() {
    return resume ? Math.min(windowBytes / 4, MAX_ACK_EVERY_BYTES) : 0;
  }
}

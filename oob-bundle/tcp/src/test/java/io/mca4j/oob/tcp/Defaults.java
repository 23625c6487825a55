package io.mca4j.oob.tcp;

import io.mca4j.framework.testing.TestContext;
import io.mca4j.wireup.Identity;
import java.time.Duration;
import java.util.List;

/** Parameters and identities for tests. */
final class Defaults {
  private Defaults() {}

  static TestContext context() {
    return new TestContext()
        .with(TcpSettings.IF_INCLUDE, List.of())
        .with(TcpSettings.IF_EXCLUDE, List.of())
        .with(TcpSettings.PORT_RANGE, "")
        .with(TcpSettings.TLS, false)
        .with(TcpSettings.PEER_TIMEOUT, Duration.ofSeconds(30))
        .with(TcpSettings.HANDSHAKE_TIMEOUT, Duration.ofSeconds(5))
        .with(TcpSettings.ANSWER_TIMEOUT, Duration.ofMinutes(10))
        .with(TcpSettings.RESUME, true)
        .with(TcpSettings.WINDOW, 3 << 20)
        .with(TcpSettings.MAX_FRAME, 1 << 20)
        .with(TcpSettings.EAGER_LIMIT, 64 << 10);
  }

  static Identity identity(int rank) {
    return new Identity("job", rank, 4, 4, 0, "node" + rank, "the secret");
  }
}

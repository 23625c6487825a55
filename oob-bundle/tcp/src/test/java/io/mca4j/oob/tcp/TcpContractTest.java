package io.mca4j.oob.tcp;

import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.testing.TransportContract;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import org.junit.jupiter.api.Nested;

class TcpContractTest {
  private static Transport open(Identity identity, TestContext context) throws IOException {
    TcpTransport transport =
        new TcpTransport(identity, TcpSettings.read(context, identity), context::warn);
    transport.init();
    return transport;
  }

  @Nested
  class ByDefault extends TransportContract {
    @Override
    protected Transport open(Identity identity) throws IOException {
      return TcpContractTest.open(identity, Defaults.context());
    }
  }

  @Nested
  class WithoutResume extends TransportContract {
    @Override
    protected Transport open(Identity identity) throws IOException {
      return TcpContractTest.open(identity, Defaults.context().with(TcpSettings.RESUME, false));
    }
  }

  @Nested
  class WithTlsAndTheSmallestWindow extends TransportContract {
    @Override
    protected Transport open(Identity identity) throws IOException {
      return TcpContractTest.open(
          identity,
          Defaults.context().with(TcpSettings.TLS, true).with(TcpSettings.WINDOW, 64 << 10));
    }
  }
}

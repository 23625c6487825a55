package example.sample;

import io.mca4j.oob.testing.TransportContract;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;

class SampleTest extends TransportContract {
  @Override
  protected Transport open(Identity identity) throws Exception {
    return new SampleTransport(identity);
  }
}

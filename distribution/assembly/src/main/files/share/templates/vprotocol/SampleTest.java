package example.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.framework.testing.TestContext;
import io.mca4j.oob.testing.Cluster;
import io.mca4j.vprotocol.Protocol;
import io.mca4j.vprotocol.testing.ProtocolContract;
import org.junit.jupiter.api.Test;

class SampleTest extends ProtocolContract {
  @Override
  protected Protocol open(Cluster cluster, int rank) {
    return new SampleComponent().open(new TestContext().with("vprotocol_sample_large", 100L));
  }

  @Test
  void tellsLargeSendsFromSmall() {
    transfer(1, 99);
    transfer(1, 100);
    transfer(1, 101);
    assertThat(counter(0, "small_sends")).isEqualTo(1);
    assertThat(counter(0, "large_sends")).isEqualTo(2);
  }
}

package example.sample;

import io.mca4j.framework.testing.TestContext;
import io.mca4j.memory.Memory;
import io.mca4j.mpool.spi.Pool;
import io.mca4j.mpool.testing.PoolContract;

class SampleTest extends PoolContract {
  @Override
  protected Pool create(Memory memory) {
    return new SampleComponent(memory).open(new TestContext());
  }
}

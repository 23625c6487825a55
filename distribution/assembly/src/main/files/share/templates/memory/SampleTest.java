package example.sample;

import io.mca4j.framework.McaContext;
import io.mca4j.memory.MemoryHooks;
import io.mca4j.memory.testing.MemoryHooksContract;

class SampleTest extends MemoryHooksContract {
  @Override
  protected MemoryHooks create(McaContext context) {
    return new SampleComponent().open(context);
  }
}

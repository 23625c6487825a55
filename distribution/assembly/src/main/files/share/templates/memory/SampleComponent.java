package example.sample;

import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.memory.MemoryHooks;
import io.mca4j.memory.Support;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Hooks for the memory that mca4j itself releases. They rank below those that ship. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "memory", name = "sample")
@ServiceRanking(10)
public final class SampleComponent implements McaComponent<MemoryHooks> {
  @Override
  public MemoryHooks open(McaContext context) {
    return new MemoryHooks() {
      @Override
      public Support support() {
        return Support.OWN;
      }

      /** Other code could unmap any other range unseen. */
      @Override
      public boolean register(long address, long bytes, boolean own) {
        return own;
      }
    };
  }
}

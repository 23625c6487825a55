package example.sample;

import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.memory.Memory;
import io.mca4j.mpool.spi.Pool;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** A pool of ordinary pages. It ranks below slab, until mca:swap puts it first. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "mpool", name = "sample")
@ServiceRanking(10)
public final class SampleComponent implements McaComponent<Pool> {
  private final Memory memory;

  @Activate
  public SampleComponent(@Reference Memory memory) {
    this.memory = memory;
  }

  @Override
  public Pool open(McaContext context) {
    return new SamplePool(memory);
  }
}

package io.mca4j.mpool.hugepage;

import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import io.mca4j.memory.Memory;
import io.mca4j.mpool.spi.Pool;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Uses reserved huge pages where there are any, else transparent ones. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "mpool", name = "hugepage")
@ServiceRanking(30)
@Param(
    key = HugepageComponent.SIZE,
    type = Param.Type.SIZE,
    byDefault = "32M",
    min = "2M",
    max = "1G",
    level = 5,
    help =
        "How much memory is mapped and made resident at a time, rounded up to whole huge pages. A"
            + " block over a quarter of this is mapped by itself.")
public final class HugepageComponent implements McaComponent<Pool> {
  static final String SIZE = "mpool_hugepage_size";

  private final Memory memory;

  @Activate
  public HugepageComponent(@Reference Memory memory) {
    this.memory = memory;
  }

  @Override
  public Pool open(McaContext context) {
    return new HugepagePool(memory, KernelPages.SYSTEM, context.parameters().size(SIZE));
  }
}

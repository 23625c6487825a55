package example.sample;

import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import io.mca4j.vprotocol.Protocol;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** The negative ranking makes it opt-in: it runs when the list or mca:swap names it. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "vprotocol", name = "sample")
@ServiceRanking(-1)
@Param(
    key = "vprotocol_sample_large",
    type = Param.Type.SIZE,
    byDefault = "64k",
    help = "The length from which a message counts as large.")
public final class SampleComponent implements McaComponent<Protocol> {
  @Override
  public Protocol open(McaContext context) {
    return new SampleProtocol(context.parameters().size("vprotocol_sample_large"));
  }
}

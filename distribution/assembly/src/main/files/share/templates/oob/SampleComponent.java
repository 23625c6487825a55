package example.sample;

import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Wiring;
import java.io.IOException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** It ranks below sm and tcp, until mca:swap puts it first. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "oob", name = "sample")
@ServiceRanking(10)
public final class SampleComponent implements McaComponent<Transport> {
  private final Wiring wiring;

  @Activate
  public SampleComponent(@Reference Wiring wiring) {
    this.wiring = wiring;
  }

  @Override
  public Transport open(McaContext context) throws IOException {
    return new SampleTransport(wiring.identity());
  }
}

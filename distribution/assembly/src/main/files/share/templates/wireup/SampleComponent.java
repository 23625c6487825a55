package example.sample;

import io.mca4j.framework.Answer;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.wireup.Wireup;
import java.nio.file.Path;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Serves when a launcher has set JOB_RANK, JOB_SIZE, and JOB_FOLDER to a new owner-only folder. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "wireup", name = "sample")
@ServiceRanking(50)
public final class SampleComponent implements McaComponent<Wireup> {
  @Override
  public Answer query(McaContext context) {
    return System.getenv("JOB_FOLDER") == null
        ? new Answer.Declined("JOB_FOLDER is not set")
        : new Answer.Available();
  }

  @Override
  public Wireup open(McaContext context) {
    return new SampleWireup(
        Path.of(System.getenv("JOB_FOLDER")),
        Integer.parseInt(System.getenv("JOB_RANK")),
        Integer.parseInt(System.getenv("JOB_SIZE")));
  }
}

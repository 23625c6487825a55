package io.mca4j.wireup.pmi;

import io.mca4j.framework.Answer;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import io.mca4j.wireup.Wireup;
import java.util.Map;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Offers PMI-1 when a launcher has passed its socket. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "wireup", name = "pmi")
@ServiceRanking(30)
@Param(
    key = PmiComponent.TIMEOUT,
    type = Param.Type.DURATION,
    byDefault = "5m",
    min = "1s",
    max = "24h",
    help = "How long a starting rank waits for the launcher and for the other ranks.")
public final class PmiComponent implements McaComponent<Wireup> {
  static final String TIMEOUT = "wireup_pmi_timeout";

  private final Map<String, String> environment;

  /** Reads this process's environment. */
  public PmiComponent() {
    this(System.getenv());
  }

  PmiComponent(Map<String, String> environment) {
    this.environment = environment;
  }

  @Override
  public Answer query(McaContext context) {
    if (!environment.containsKey("PMI_FD")) {
      return new Answer.Declined(
          environment.containsKey("PMI_PORT")
              ? "the launcher offers PMI_PORT, but only PMI_FD is supported; start mpiexec without"
                  + " -pmi-port"
              : "PMI_FD is not set, so neither mpiexec.hydra nor srun --mpi=pmi2 started this"
                  + " process");
    }
    if (number("PMI_FD") < 0
        || number("PMI_RANK") < 0
        || number("PMI_RANK") >= number("PMI_SIZE")) {
      return new Answer.Declined(
          "PMI_FD=%s, PMI_RANK=%s and PMI_SIZE=%s do not describe a rank of a job"
              .formatted(
                  environment.get("PMI_FD"),
                  environment.get("PMI_RANK"),
                  environment.get("PMI_SIZE")));
    }
    return LauncherSocket.isSocket(number("PMI_FD"))
        ? new Answer.Available()
        : new Answer.Declined(
            "PMI_FD="
                + number("PMI_FD")
                + " is not an open socket; a wrapper between the launcher and this process has"
                + " closed it");
  }

  @Override
  public Wireup open(McaContext context) {
    return new PmiWireup(
        new PmiClient(new LauncherSocket(number("PMI_FD")), context.parameters().duration(TIMEOUT)),
        number("PMI_RANK"),
        number("PMI_SIZE"));
  }

  private int number(String name) {
    String text = environment.getOrDefault(name, "");
    return text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
  }
}

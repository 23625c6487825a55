package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.Answer;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import io.mca4j.framework.Parameters;
import io.mca4j.oob.Notices;
import io.mca4j.oob.intercept.Interception;
import io.mca4j.vprotocol.Protocol;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wiring;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Decides where the log goes. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "vprotocol", name = "pessimist", threadSafe = false)
@ServiceRanking(-1)
@Param(
    key = PessimistComponent.LIMIT,
    type = Param.Type.SIZE,
    byDefault = "4G",
    min = "1M",
    live = true,
    level = 2,
    help =
        "The most that one rank's log may take on disk, checkpoints included. A job that needs more"
            + " stops.")
@Param(
    key = PessimistComponent.DIR,
    type = Param.Type.TEXT,
    level = 2,
    help =
        "A folder for the logs, from which the same command resumes a job that was killed as a"
            + " whole. Without one the logs go with the job's session folder.")
public final class PessimistComponent implements McaComponent<Protocol> {
  static final String LIMIT = "vprotocol_pessimist_limit";
  static final String DIR = "vprotocol_pessimist_dir";

  private final Wiring wiring;
  private final Notices notices;
  private final Interception interception;

  /**
   * The command that the launcher runs; empty if it only inspects the components; null without a
   * launcher.
   */
  private final @Nullable String program;

  @Activate
  public PessimistComponent(
      BundleContext bundle,
      @Reference Wiring wiring,
      @Reference Notices notices,
      @Reference Interception interception) {
    this.interception = interception;
    this.wiring = wiring;
    this.notices = notices;
    this.program = bundle.getProperty("mca4j.program");
  }

  @Override
  public Answer query(McaContext context) {
    if (inspecting()
        || wiring.supervisor().isPresent()
        || !context.parameters().text(DIR).isEmpty()) {
      return new Answer.Available();
    }
    return new Answer.Declined(
        "nothing here restarts a rank. Start the job with `mca run`, or set "
            + DIR
            + " to resume it as a whole");
  }

  @Override
  public Protocol open(McaContext context) {
    Parameters parameters = context.parameters();
    return new Pessimist(
        wiring, notices, parameters, home(parameters), Log.MIN_CHUNK_BYTES, saving(context));
  }

  private @Nullable Saving saving(McaContext context) {
    Parameters parameters = context.parameters();
    if (inspecting() || parameters.text(Saving.DIR).isEmpty()) {
      return null;
    }
    if (!parameters.text(DIR).isEmpty()) {
      throw parameters.invalid(
          Saving.DIR,
          "cannot be combined with "
              + parameters.describe(DIR)
              + ": the job would have two states to resume from. Set only one; mca_session_dir says where the logs of a saved job lie.");
    }
    Saving.Surroundings rank = new Saving.Surroundings(wiring, notices, interception, context);
    SaveFolder folder =
        new SaveFolder(
            parameters.path(Saving.DIR),
            wiring.identity(),
            Objects.requireNonNullElse(program, ""),
            SaveFolder.FSYNC);
    return new Saving(rank, folder, () -> new SaveThreads(interception));
  }

  private LogHome home(Parameters parameters) {
    Identity identity = wiring.identity();
    if (inspecting()) {
      Storage memory = new MemoryStorage();
      return () -> memory;
    }
    if (!parameters.text(DIR).isEmpty()) {
      return new NamedFolder(parameters, identity, Objects.requireNonNullElse(program, ""));
    }
    Path session = wiring.supervisor().orElseThrow().directory();
    return () -> FileStorage.in(session.resolve("log-" + identity.rank()));
  }

  private boolean inspecting() {
    return program != null && program.isEmpty();
  }
}

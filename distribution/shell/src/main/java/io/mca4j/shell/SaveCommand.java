package io.mca4j.shell;

import io.mca4j.framework.McaException;
import io.mca4j.vprotocol.Checkpoints;
import java.util.Arrays;
import org.apache.felix.service.command.Descriptor;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code mca:save}. */
@Component(
    service = SaveCommand.class,
    property = {"osgi.command.scope=mca", "osgi.command.function=save"})
public final class SaveCommand {
  private final Checkpoints checkpoints;

  @Activate
  public SaveCommand(@Reference Checkpoints checkpoints) {
    this.checkpoints = checkpoints;
  }

  @Descriptor("save the whole job to its save folder, and wait until that is done")
  public void save(@Descriptor("[--stop]: then end the job") String[] words)
      throws InterruptedException {
    boolean stop = Arrays.equals(words, new String[] {"--stop"});
    if (words.length > 0 && !stop) {
      throw new McaException(McaException.Kind.BAD_ARGUMENT, "Usage: mca:save [--stop]");
    }
    System.out.println(checkpoints.saveJob(stop));
  }
}

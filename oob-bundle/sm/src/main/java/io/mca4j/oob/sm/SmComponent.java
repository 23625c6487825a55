package io.mca4j.oob.sm;

import io.mca4j.framework.Answer;
import io.mca4j.framework.ComponentInfo;
import io.mca4j.framework.McaComponent;
import io.mca4j.framework.McaContext;
import io.mca4j.framework.Param;
import io.mca4j.framework.Parameters;
import io.mca4j.oob.transport.Transport;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Wiring;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.IntSupplier;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Checks that the rings will fit, and opens the transport. */
@Component(service = McaComponent.class)
@ComponentInfo(framework = "oob", name = "sm")
@ServiceRanking(50)
@Param(
    key = SmComponent.DIRECTORY,
    type = Param.Type.TEXT,
    byDefault = "/dev/shm",
    level = 3,
    help =
        "The folder, on a memory file system, for the files that ranks share. Ranks that see the"
            + " same folder can use sm.")
@Param(
    key = SmComponent.RING_SIZE,
    type = Param.Type.SIZE,
    byDefault = "0",
    max = "1g",
    level = 5,
    help =
        "The payload bytes that each direction of a link holds: a power of two from 32k, or 0 to choose between 32k and 2m by the number of ranks and the room in the folder.")
@Param(
    key = SmComponent.SINGLE_COPY,
    type = Param.Type.ENUM,
    choices = "auto,always,never",
    byDefault = "auto",
    level = 5,
    help =
        "Whether a rank reads long messages straight from their sender's off-heap memory. With auto it does while that measures faster than the ring, if the kernel allows it.")
public final class SmComponent implements McaComponent<Transport> {
  static final String DIRECTORY = "oob_sm_backing_directory";
  static final String RING_SIZE = "oob_sm_ring_size";
  static final String SINGLE_COPY = "oob_sm_single_copy";

  private final Wiring wiring;

  @Activate
  public SmComponent(@Reference Wiring wiring) {
    this.wiring = wiring;
  }

  @Override
  public Answer query(McaContext context) {
    Parameters parameters = context.parameters();
    int ringBytes = ringBytes(parameters).getAsInt();
    Path directory = parameters.path(DIRECTORY);
    if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
      return new Answer.Declined(
          parameters.describe(DIRECTORY) + " is not a folder that this user can write to");
    }
    int ranks = wiring.identity().localSize();
    long needed = RingSizes.jobBytes(ranks, ringBytes);
    // In a restart or an upgrade the job holds its rings already.
    long free = directory.toFile().getUsableSpace();
    long room =
        wiring.identity().incarnation() > 0
                || new SharedFiles(directory, wiring.identity().jobId())
                    .isInUseBy(wiring.identity().rank())
            ? directory.toFile().getTotalSpace()
            : free;
    return needed <= room
        ? new Answer.Available()
        : new Answer.Declined(
            ("the rings of %s ranks need %s bytes in %s, and %s are free; make room, or set %s"
                    + " below %s")
                .formatted(ranks, needed, directory, free, RING_SIZE, ringBytes));
  }

  @Override
  public Transport open(McaContext context) {
    Parameters parameters = context.parameters();
    Identity identity = wiring.identity();
    // A supervisor tells of deaths, and leaves survivors that sweep.
    return new SmTransport(
            new SharedFiles(parameters.path(DIRECTORY), identity.jobId()),
            identity,
            ringBytes(parameters),
            LoanReader.Use.valueOf(parameters.text(SINGLE_COPY).toUpperCase(Locale.ROOT)))
        .watchDeaths(identity.size() > 1 && wiring.supervisor().isEmpty());
  }

  private IntSupplier ringBytes(Parameters parameters) {
    int asked = (int) parameters.size(RING_SIZE);
    if (asked == 0) {
      int ranks = wiring.identity().localSize();
      File directory = parameters.path(DIRECTORY).toFile();
      return () -> RingSizes.choose(ranks, directory.getUsableSpace());
    }
    if (asked < RingSizes.SMALLEST_BYTES) {
      throw parameters.invalid(RING_SIZE, "is too small. Use 32k or more, or 0 to let sm choose.");
    }
    if (Integer.bitCount(asked) != 1) {
      int below = Integer.highestOneBit(asked);
      throw parameters.invalid(
          RING_SIZE, "is not a power of two. Use " + below + " or " + 2 * below + ".");
    }
    return () -> asked;
  }
}

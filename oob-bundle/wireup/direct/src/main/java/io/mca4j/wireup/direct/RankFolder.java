package io.mca4j.wireup.direct;

import io.mca4j.framework.McaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Where a rank keeps what its next incarnation needs: {@code
 * <mca_session_dir>/direct/<address>-<rank>/<job id>}. No launcher is there to clean up after a job
 * that was killed, so the next job at the address does.
 */
final class RankFolder {
  private final Path root;
  private final Path place;
  private final Path folder;

  RankFolder(Settings settings, String jobId) {
    root = settings.sessionRoot();
    place = root.resolve("direct").resolve(settings.address() + "-" + settings.rank());
    folder = place.resolve(jobId);
  }

  Path create() {
    try {
      var ownerOnly =
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
      Files.createDirectories(root, ownerOnly);
      var mode = Files.getPosixFilePermissions(root);
      if (!Settings.isOwn(root)
          || mode.contains(PosixFilePermission.GROUP_WRITE)
          || mode.contains(PosixFilePermission.OTHERS_WRITE)) {
        throw new IOException("other users can write to " + root);
      }
      if (!Files.exists(folder)) {
        delete(place);
      }
      return Files.createDirectories(folder, ownerOnly);
    } catch (IOException e) {
      throw new McaException(
          McaException.Kind.BAD_PARAMETER,
          "wireup/direct cannot keep this rank's files in "
              + folder
              + ": "
              + e.getMessage()
              + ". Choose another mca_session_dir.",
          e);
    }
  }

  void remove() throws IOException {
    if (Files.exists(folder)) {
      delete(place);
    }
  }

  private static void delete(Path tree) throws IOException {
    if (Files.exists(tree)) {
      try (Stream<Path> files = Files.walk(tree)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}

package io.mca4j.launcher;

import io.mca4j.launcher.container.Installation;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The two APIs whose package is {@code mpi}. A program sees one at most. */
enum MpiApi {
  OPENMPI,
  MPJ;

  private static final Pattern MPJ_CALL = Pattern.compile("\\.\\s*(Rank|Size)\\s*\\(");

  /** Returns both, with the one that this source text looks written for first. */
  static List<MpiApi> likeliestFor(String source) {
    return MPJ_CALL.matcher(source).find() ? List.of(MPJ, OPENMPI) : List.of(OPENMPI, MPJ);
  }

  /** Returns what this API adds to the class path of a rank. */
  List<Path> jars(Installation installation) {
    Path folder = installation.home().resolve("lib/mpi");
    return List.of(folder.resolve("mpi-core.jar"), folder.resolve("mpi-" + this + ".jar"));
  }

  /** Returns the name that the command line takes. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

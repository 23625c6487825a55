package io.mca4j.launcher.control;

import java.util.List;
import java.util.stream.Stream;

/**
 * A program that is ready to run.
 *
 * @param bundle whether {@code target} is the path of a bundle rather than the name of a main class
 * @param classPath its part of the rank's class path, as {@code java -cp} takes it; may be empty
 * @param mpj whether it expects the arguments that MPJ Express's launcher puts before the user's
 */
public record App(
    boolean bundle, String target, String classPath, List<String> arguments, boolean mpj) {
  /** Returns what {@code main} is called with on a rank. */
  public List<String> arguments(int rank, int size) {
    Stream<String> first =
        mpj ? Stream.of(String.valueOf(rank), String.valueOf(size), "mca4j") : Stream.empty();
    return Stream.concat(first, arguments.stream()).toList();
  }
}

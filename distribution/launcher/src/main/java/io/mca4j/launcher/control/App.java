package io.mca4j.launcher.control;

import java.util.List;

/**
 * A program that is ready to run.
 *
 * @param bundle whether {@code target} is the path of a bundle rather than the name of a main class
 * @param classPath its part of the rank's class path, as {@code java -cp} takes it; may be empty
 */
public record App(boolean bundle, String target, String classPath, List<String> arguments) {}

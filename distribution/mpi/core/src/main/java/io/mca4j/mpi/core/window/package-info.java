/**
 * One-sided calls. Each access becomes commands that its target carries out. Between fences they
 * travel as ordinary messages, which recovery covers. In every other epoch they travel as notices,
 * so that the target answers while it computes.
 */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("0.1.0")
package io.mca4j.mpi.core.window;

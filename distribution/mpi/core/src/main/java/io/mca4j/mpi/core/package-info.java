/**
 * MPI's semantics over {@link io.mca4j.job.Job}, shared by the two {@code mpi} packages. It is
 * exported for them alone: a program uses one of those, or {@code Job}.
 *
 * <p>Sizes, extents and displacements are in bytes. A failure is an unchecked {@link
 * io.mca4j.framework.McaException}, which each {@code mpi} package passes through an {@link
 * io.mca4j.mpi.core.ErrorHandler} and turns into its own exception.
 */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("0.1.0")
package io.mca4j.mpi.core;

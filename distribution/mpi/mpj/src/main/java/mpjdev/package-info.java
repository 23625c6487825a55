/**
 * The superclasses of {@code mpi.Status} and {@code mpi.MPIException}, which class files link
 * against.
 */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("0.44.0")
package mpjdev;

/** The API of Open MPI 5's Java bindings. The MPI standard says what each call does. */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export(attribute = "api=openmpi")
@org.osgi.annotation.versioning.Version("5.0.0")
package mpi;

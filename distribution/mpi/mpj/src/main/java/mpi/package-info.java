/** The API of mpiJava 1.2 and MPJ Express. The MPI standard says what each call does. */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export(attribute = "api=mpj")
@org.osgi.annotation.versioning.Version("1.2.0")
package mpi;

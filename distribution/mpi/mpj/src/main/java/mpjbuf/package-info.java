/** The buffer that {@code Pack} fills and {@code Unpack} reads, and what programs make one from. */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("0.44.0")
package mpjbuf;

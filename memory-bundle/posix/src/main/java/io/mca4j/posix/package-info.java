/** The Linux calls that the JDK lacks, through {@code java.lang.foreign}. */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.1.0")
package io.mca4j.posix;

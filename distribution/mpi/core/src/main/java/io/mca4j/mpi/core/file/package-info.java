/**
 * Files. Every rank opens the file itself and moves its own data, in collective calls too, so all
 * of them must see it under the same name.
 */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("0.1.0")
package io.mca4j.mpi.core.file;

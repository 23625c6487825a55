/** Where MPJ Express departs from the standard, and programs rely on it. */
@org.jspecify.annotations.NullMarked
package io.mca4j.mpi.mpj;

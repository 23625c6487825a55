/** Collective calls for a group of ranks, by whichever algorithms the ranks have agreed on. */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.0.0")
package io.mca4j.coll;

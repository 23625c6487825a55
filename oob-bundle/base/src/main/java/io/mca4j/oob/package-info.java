/** Tagged messages between the ranks of a job, over whichever transports are selected. */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.1.0")
package io.mca4j.oob;

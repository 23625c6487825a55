/**
 * What a rank's messaging is doing, for tools that watch a job.
 *
 * @since 1.1
 */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.0.0")
package io.mca4j.oob.inspect;

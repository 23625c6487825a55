/** What a parallel program sees: {@link io.mca4j.job.Job}. */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.1.0")
package io.mca4j.job;

/**
 * The wire-up of ranks that no launcher started. Each connects to the {@link
 * io.mca4j.wireup.direct.Coordinator} in rank 0, and proves that it knows the job's secret.
 */
@org.jspecify.annotations.NullMarked
package io.mca4j.wireup.direct;

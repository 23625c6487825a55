/** Connects the tools that watch a job to the container. */
@org.jspecify.annotations.NullMarked
package io.mca4j.monitor;

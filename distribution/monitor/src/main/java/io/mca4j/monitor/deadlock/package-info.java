/** Finds a job that can never move again, and says why. */
@org.jspecify.annotations.NullMarked
package io.mca4j.monitor.deadlock;

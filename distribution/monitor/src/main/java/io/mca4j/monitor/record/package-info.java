/**
 * Records a rank's calls and messages in a file, from which the launcher makes a profile or a
 * trace.
 */
@org.jspecify.annotations.NullMarked
package io.mca4j.monitor.record;

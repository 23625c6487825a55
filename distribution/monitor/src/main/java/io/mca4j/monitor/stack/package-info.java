/** Reads from a thread's stack which call of mca4j it is in. */
@org.jspecify.annotations.NullMarked
package io.mca4j.monitor.stack;

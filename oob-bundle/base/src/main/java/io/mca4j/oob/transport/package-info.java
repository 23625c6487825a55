/**
 * What an oob component implements. A transport only moves frames: two opaque words and a payload.
 * Order between links, matching, flow control and swaps belong to the base.
 *
 * <p>Threads: the base makes all calls one at a time, from whichever thread drives progress, and
 * orders them in memory. The exceptions are {@link io.mca4j.oob.transport.Transport#await} and
 * {@link io.mca4j.oob.transport.Transport#wakeup}. Only {@code await} may block.
 */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.1.0")
package io.mca4j.oob.transport;

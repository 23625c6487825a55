/** Transports, links, and the route to each peer. It knows frames, but no message. */
@org.jspecify.annotations.NullMarked
package io.mca4j.oob.internal.link;

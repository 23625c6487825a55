/** Requests, and the pairing of messages with receives. It knows no peer and no link. */
@org.jspecify.annotations.NullMarked
package io.mca4j.oob.internal.match;

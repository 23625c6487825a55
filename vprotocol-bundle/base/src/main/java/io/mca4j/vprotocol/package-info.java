/**
 * Protocols that wrap the messaging calls for fault tolerance. With none selected they cost
 * nothing.
 */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.1.0")
package io.mca4j.vprotocol;

/** What a coll component implements: a planner, which turns a call into a schedule. */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.0.0")
package io.mca4j.coll.spi;

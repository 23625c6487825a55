/**
 * How a fault-tolerance protocol wraps the messaging calls. It is called around each step and is
 * never on the stack while a call waits, so it can be replaced at any time.
 */
@org.jspecify.annotations.NullMarked
@org.osgi.annotation.bundle.Export
@org.osgi.annotation.versioning.Version("1.1.0")
package io.mca4j.oob.intercept;

/** What passes between two bases. */
@org.jspecify.annotations.NullMarked
package io.mca4j.oob.internal.wire;

/** Which thread polls, and how it waits. */
@org.jspecify.annotations.NullMarked
package io.mca4j.oob.internal.progress;

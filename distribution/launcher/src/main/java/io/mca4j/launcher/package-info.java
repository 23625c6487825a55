/** The {@code mca} command. */
@org.jspecify.annotations.NullMarked
package io.mca4j.launcher;

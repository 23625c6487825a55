/** The application's calls. */
@org.jspecify.annotations.NullMarked
package io.mca4j.oob.internal.calls;

/** The arithmetic of reductions. */
@org.jspecify.annotations.NullMarked
package io.mca4j.coll.reduce;

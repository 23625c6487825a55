/** Picks an algorithm by the length of a call, the number of ranks and their hosts. */
@org.jspecify.annotations.NullMarked
package io.mca4j.coll.tuned;

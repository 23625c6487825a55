/** The reference: one plain algorithm for each collective. */
@org.jspecify.annotations.NullMarked
package io.mca4j.coll.basic;

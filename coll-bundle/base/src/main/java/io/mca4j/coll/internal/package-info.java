/** Agrees on planners, and caches and runs their schedules. */
@org.jspecify.annotations.NullMarked
package io.mca4j.coll.internal;

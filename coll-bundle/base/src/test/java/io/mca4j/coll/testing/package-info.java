/** The contract of a coll component, and jobs to test with, all without a container. */
@org.jspecify.annotations.NullMarked
package io.mca4j.coll.testing;

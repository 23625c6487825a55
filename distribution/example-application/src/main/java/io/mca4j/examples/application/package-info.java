/** A program that is a bundle, and can be updated in a running job. */
@org.jspecify.annotations.NullMarked
package io.mca4j.examples.application;

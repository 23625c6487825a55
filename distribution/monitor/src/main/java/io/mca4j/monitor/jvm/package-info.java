/** Shows a rank to the JVM's own tools. */
@org.jspecify.annotations.NullMarked
package io.mca4j.monitor.jvm;

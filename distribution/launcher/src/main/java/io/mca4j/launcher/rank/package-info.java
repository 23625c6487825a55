/** What runs inside a rank's JVM, whoever started it. It uses no library of the command line. */
@org.jspecify.annotations.NullMarked
package io.mca4j.launcher.rank;

/** The folders of running jobs, and what {@code mca ps} reads there. */
@org.jspecify.annotations.NullMarked
package io.mca4j.launcher.session;

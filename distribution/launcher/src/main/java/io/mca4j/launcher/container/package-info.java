/** The installation, and the embedded Felix that runs its bundles. */
@org.jspecify.annotations.NullMarked
package io.mca4j.launcher.container;

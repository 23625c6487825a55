/** Makes a job's profile and its trace from what its ranks have recorded. */
@org.jspecify.annotations.NullMarked
package io.mca4j.launcher.profile;

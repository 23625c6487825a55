/** Where the program, the job's bundle and the launcher meet. It is not exported. */
@org.jspecify.annotations.NullMarked
package io.mca4j.job.current;

/** What each rank is doing just now. */
@org.jspecify.annotations.NullMarked
package io.mca4j.monitor.top;

package io.mca4j.framework.admin;

/**
 * Something that happened in a container.
 *
 * @param epochMillis when
 * @param warning whether it also went to standard error
 * @param text what
 * @since 1.1
 */
public record LogEntry(long epochMillis, boolean warning, String text) {}

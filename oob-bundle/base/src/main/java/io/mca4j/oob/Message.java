package io.mca4j.oob;

import org.osgi.annotation.versioning.ProviderType;

/**
 * A message that a probe has taken out of matching, so that only {@link Oob#startReceive(
 * java.lang.foreign.MemorySegment, Message)} can receive it.
 *
 * @since 1.1
 */
@ProviderType
public interface Message {}

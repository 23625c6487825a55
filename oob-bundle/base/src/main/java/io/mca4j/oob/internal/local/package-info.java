/** What every part needs to know of this rank: its number, settings, phase and protocol. */
@org.jspecify.annotations.NullMarked
package io.mca4j.oob.internal.local;

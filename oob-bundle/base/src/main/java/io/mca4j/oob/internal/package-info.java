/**
 * Puts the messaging engine together, and connects it to the selector, the wire-up and a protocol.
 * Its packages follow a message down, and each uses only those after it: {@code calls}, {@code
 * progress}, {@code channel}, {@code match} and {@code link}, {@code wire}, {@code local}. All
 * their state belongs to whichever thread holds the {@code Gate}.
 */
@org.jspecify.annotations.NullMarked
package io.mca4j.oob.internal;

/** Sending to and receiving from each rank: order, credit, rendezvous and resending. */
@org.jspecify.annotations.NullMarked
package io.mca4j.oob.internal.channel;

package io.mca4j.mpi.core;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * A collective as one round of sends and receives, so it needs no later call to advance. Nothing is
 * sent before all arguments have been checked. Rounds on a channel match in the order started.
 */
final class Exchange {
  private record Transfer(MpiBuffer buffer, int peer, int tag) {}

  private final List<Transfer> sends = new ArrayList<>();
  private final List<Transfer> receives = new ArrayList<>();
  private Runnable then = () -> {};

  Exchange send(MpiBuffer buffer, int peer, int tag) {
    if (peer != Mpi.PROC_NULL) {
      sends.add(new Transfer(buffer, peer, tag));
    }
    return this;
  }

  Exchange receive(MpiBuffer buffer, int peer, int tag) {
    receives.add(new Transfer(buffer.writable(), peer, tag));
    return this;
  }

  /** Sends block i to peer i, unless that is {@code skipped}. */
  Exchange sendEach(MpiBuffer[] blocks, int skipped) {
    for (int peer = 0; peer < blocks.length; peer++) {
      send(blocks[peer], peer == skipped ? Mpi.PROC_NULL : peer, 0);
    }
    return this;
  }

  /** Receives block i from peer i, unless that is {@code skipped}. */
  Exchange receiveEach(MpiBuffer[] blocks, int skipped) {
    for (int peer = 0; peer < blocks.length; peer++) {
      receive(blocks[peer], peer == skipped ? Mpi.PROC_NULL : peer, 0);
    }
    return this;
  }

  /** Sets what to do when all has arrived. */
  Exchange then(Runnable action) {
    then = action;
    return this;
  }

  MpiRequest run(Channel channel, boolean blocking) {
    IdentityHashMap<MpiBuffer, byte[]> encoded = new IdentityHashMap<>();
    for (Transfer send : sends) {
      if (send.buffer.hasObjects()) {
        encoded.computeIfAbsent(send.buffer, buffer -> ObjectCodec.encode(buffer.objects()));
      }
    }
    List<MpiRequest> requests = new ArrayList<>();
    Object target = receives.isEmpty() ? null : receives.getFirst().buffer.buffer();
    for (Transfer send : sends) {
      byte[] body = encoded.get(send.buffer);
      // Programs pass one array as both buffers, and a receive would write into what is being sent.
      MpiBuffer data =
          body == null && send.buffer.buffer() == target ? send.buffer.snapshot() : send.buffer;
      requests.add(channel.startSend(SendMode.STANDARD, data, body, send.peer, send.tag));
    }
    for (Transfer receive : receives) {
      requests.add(channel.startReceive(receive.buffer, receive.peer, receive.tag));
    }
    MpiRequest all = MpiRequest.after(requests, then);
    if (blocking) {
      all.await();
      return MpiRequest.NULL;
    }
    return all;
  }
}

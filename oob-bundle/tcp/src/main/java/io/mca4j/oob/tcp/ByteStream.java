package io.mca4j.oob.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A connection's bytes after the handshake, as they are. Nothing blocks. */
class ByteStream {
  final SocketChannel channel;

  ByteStream(SocketChannel channel) {
    this.channel = channel;
  }

  int read(ByteBuffer into) throws IOException {
    return channel.read(into);
  }

  int write(ByteBuffer from) throws IOException {
    return channel.write(from);
  }

  /**
   * Reads only what it takes to become {@link #established}. Returns -1 at the end of the
   * connection.
   */
  int establish() throws IOException {
    return 0;
  }

  /** Writes what the stream itself holds back, and returns how much. */
  int flush() throws IOException {
    return 0;
  }

  /** Returns whether the stream itself holds bytes that the socket has not taken. */
  boolean holdsOutput() {
    return false;
  }

  /** Returns whether a read may succeed though the socket has nothing. */
  boolean holdsInput() {
    return false;
  }

  /** Returns whether room in the socket is all that a write needs. */
  boolean established() {
    return true;
  }
}

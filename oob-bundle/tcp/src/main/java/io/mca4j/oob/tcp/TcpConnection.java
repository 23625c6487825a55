package io.mca4j.oob.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import jdk.net.ExtendedSocketOptions;

/** One TCP connection, from its first packet to its close. A link outlives any number of them. */
record TcpConnection(SocketChannel channel, Reactor.Key watch) {
  private static final int KEEPALIVE_PROBES = 4;

  /** Takes over a channel, and closes it if that fails. */
  static TcpConnection of(
      SocketChannel channel,
      int operations,
      Runnable onReady,
      Reactor reactor,
      TcpSettings settings)
      throws IOException {
    Reactor.Key watch = reactor.watch(channel, operations, onReady);
    try {
      // The kernel gives up on an idle connection after half the timeout; the rest is for resuming.
      int seconds = (int) TimeUnit.NANOSECONDS.toSeconds(settings.peerTimeoutNs() / 2);
      int probes = Math.min(KEEPALIVE_PROBES, seconds - 1);
      int interval = Math.max(1, seconds / (2 * KEEPALIVE_PROBES));
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      channel.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, seconds - probes * interval);
      channel.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, interval);
      channel.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, probes);
      channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    } catch (IOException failure) {
      watch.close();
      throw failure;
    }
    return new TcpConnection(channel, watch);
  }

  InetSocketAddress remote() throws IOException {
    return (InetSocketAddress) channel.getRemoteAddress();
  }

  /** Writes a handshake message, for which a new socket always has room. */
  void send(ByteBuffer message) throws IOException {
    channel.write(message);
    if (message.hasRemaining()) {
      throw new IOException("the socket took only part of the handshake");
    }
  }

  /** Reads no further than the end of a handshake message. Returns whether it is whole. */
  boolean receive(ByteBuffer message) throws IOException {
    if (channel.read(message) < 0) {
      throw new EOFException("it closed the connection during the handshake");
    }
    return !message.hasRemaining();
  }

  void close() {
    watch.close();
  }

  static String reason(IOException failure) {
    return Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
  }
}

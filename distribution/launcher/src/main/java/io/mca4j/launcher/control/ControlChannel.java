package io.mca4j.launcher.control;

import io.mca4j.shell.wire.Codec;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Messages over a Unix socket in an owner-only folder. Threads: one receives, any send.
 *
 * <p>A thread of its own does the writing, because an interrupted writer would close the socket,
 * and a stopped rank must not hold up the launcher.
 */
public final class ControlChannel implements AutoCloseable {
  private static final int MAX_UNSENT = 1 << 20;

  private final SocketChannel socket;
  private final InputStream in;
  private final BlockingQueue<Message> unsent = new LinkedBlockingQueue<>(MAX_UNSENT);
  private final Thread writer;

  public ControlChannel(SocketChannel socket) {
    this.socket = socket;
    in = new BufferedInputStream(Channels.newInputStream(socket));
    writer = Thread.ofPlatform().daemon().name("mca-control-writer").start(this::write);
  }

  /** Queues a message without blocking. It is dropped if the other end has gone. */
  public void send(Message message) {
    if (!unsent.offer(message)) {
      close();
    }
  }

  /** Waits for a message, and returns null once the other end has gone. */
  public @Nullable Message receive() {
    try {
      return Codec.read(in, Message.class, Message.MAX_BYTES);
    } catch (IOException _) {
      return null;
    }
  }

  private void write() {
    OutputStream out = Channels.newOutputStream(socket);
    try {
      while (true) {
        out.write(Codec.encode(unsent.take()));
      }
    } catch (IOException | InterruptedException _) {
      // The receiver learns of the end after it has read what the other side sent.
    }
  }

  @Override
  public void close() {
    writer.interrupt();
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package io.mca4j.wireup.direct;

import io.mca4j.wireup.direct.Message.Verb;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Rank 0's listener. It admits those who know the secret, and connects them to the {@link Roster}.
 */
final class Coordinator implements AutoCloseable {
  private static final int MAX_HANDSHAKES = 256;
  private static final int MAX_QUEUED = 16 * Settings.MAX_RANKS;
  private static final int MAX_WARNINGS = 20;
  private static final Duration EXPIRY_CHECK = Duration.ofMillis(250);

  private final Settings settings;
  private final Consumer<String> warn;
  private final Roster roster;
  private final ServerSocket listener = new ServerSocket();
  private final Semaphore handshakes = new Semaphore(MAX_HANDSHAKES);
  private final Semaphore warnings = new Semaphore(MAX_WARNINGS);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

  Coordinator(Settings settings, Consumer<String> warn) throws IOException {
    this.settings = settings;
    this.warn = warn;
    roster =
        new Roster(
            settings.size(),
            settings.timeout(),
            settings.limit(),
            System::nanoTime,
            warn,
            this::warn);
    try {
      listener.setReuseAddress(true);
      listener.bind(settings.resolve(), Settings.MAX_RANKS);
      listener.setSoTimeout((int) EXPIRY_CHECK.toMillis());
    } catch (IOException e) {
      listener.close();
      throw e;
    }
    start(this::accept);
  }

  private static Thread start(Runnable work) {
    return Thread.ofVirtual().name("mca-wireup-direct").start(work);
  }

  /** Strangers must not be able to fill the log. */
  private void warn(String message) {
    if (warnings.tryAcquire()) {
      warn.accept(message);
    }
  }

  private void accept() {
    while (!listener.isClosed()) {
      roster.expire();
      try {
        Socket socket = listener.accept();
        if (handshakes.tryAcquire()) {
          sockets.add(socket);
          start(() -> serve(socket));
        } else {
          socket.close(); // A rank tries again.
        }
      } catch (SocketTimeoutException _) {
        // Time to look for ranks that are overdue.
      } catch (IOException closedOrOutOfDescriptors) {
        LockSupport.parkNanos(listener.isClosed() ? 0 : EXPIRY_CHECK.toNanos());
      }
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      SecureChannel channel;
      Message hello;
      try {
        channel = new SecureChannel(socket, settings.secret(), false);
        hello = channel.receive();
      } finally {
        handshakes.release();
      }
      converse(channel, hello);
    } catch (SecureChannel.Mismatch e) {
      warn(
          "Refused a process at "
              + socket.getInetAddress().getHostAddress()
              + ": "
              + e.getMessage()
              + ".");
    } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException _) {
      // If that was a rank, the roster has been told.
    } finally {
      sockets.remove(socket);
    }
  }

  /**
   * A queue keeps a paused rank from holding up the others. The rank closes when it has heard
   * enough.
   */
  private void converse(SecureChannel channel, Message hello) throws IOException {
    BlockingQueue<Message> queue = new LinkedBlockingQueue<>(MAX_QUEUED);
    Roster.Connection connection =
        message -> {
          if (!queue.offer(message)) {
            channel.close();
          }
        };
    Thread writer =
        start(
            () -> {
              try (channel) {
                while (true) {
                  channel.send(queue.take());
                }
              } catch (IOException | InterruptedException _) {
                // The reader sees the closed channel.
              }
            });
    try {
      for (Message message = hello; ; message = channel.receive()) {
        if (message.verb() == Verb.HELLO) {
          roster.onHello(connection, message);
        } else {
          roster.onMessage(connection, message);
        }
      }
    } finally {
      writer.interrupt();
      if (!listener.isClosed()) {
        roster.onLoss(connection);
      }
    }
  }

  /** Gives the ranks a moment to take the job's last message and hang up, and then closes. */
  void closeAfter(Duration patience) {
    SecureChannel.close(listener);
    long start = System.nanoTime();
    while (!sockets.isEmpty() && System.nanoTime() - start < patience.toNanos()) {
      LockSupport.parkNanos(1_000_000);
    }
    close();
  }

  @Override
  public void close() {
    SecureChannel.close(listener);
    sockets.forEach(SecureChannel::close);
  }
}

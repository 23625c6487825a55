package io.mca4j.wireup.direct;

import io.mca4j.wireup.direct.Message.Verb;
import java.io.EOFException;
import java.io.IOException;
import java.net.BindException;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a rank connected to the coordinator, which on rank 0 it also starts. Threads: any. */
final class Uplink {
  /** Takes what happens to the connection, on its thread. */
  interface Handler {
    Message hello();

    void onMessage(Message message);

    /** No connection can be had for now, or the one there was has ended. */
    void onDown(String cause);

    /** What listens at the address has another secret, or is another program. */
    void onMismatch(String cause);

    /** No connection will ever be had. */
    void onRefusal(String cause);
  }

  private static final int CONNECT_MS = 5000;
  private static final Duration RETRY = Duration.ofMillis(200);
  private static final Duration LAST_WORDS = Duration.ofSeconds(5);

  private final Settings settings;
  private final Handler handler;
  private final Consumer<String> warn;
  private final Thread thread =
      Thread.ofPlatform().daemon().name("mca-wireup-direct").unstarted(this::run);

  // Guarded by this: the last message of each verb, for a coordinator that has not had it.
  private final Map<Verb, Message> said = new EnumMap<>(Verb.class);
  private @Nullable SecureChannel welcomed;

  private volatile @Nullable Coordinator coordinator;
  private volatile Socket socket = new Socket();
  private volatile boolean closed;

  Uplink(Settings settings, Handler handler, Consumer<String> warn) {
    this.settings = settings;
    this.handler = handler;
    this.warn = warn;
  }

  void start() {
    thread.start();
  }

  /** Sends now if the rank is in the job, and again after each reconnection. */
  synchronized void say(Message message) {
    said.put(message.verb(), message);
    try {
      if (welcomed != null) {
        welcomed.send(message);
      }
    } catch (IOException _) {
      // The reader finds the connection broken too.
    }
  }

  private synchronized void use(@Nullable SecureChannel channel) {
    welcomed = channel;
    said.values().stream().toList().forEach(this::say);
  }

  private void run() {
    try {
      while (!closed) {
        attempt();
        Thread.sleep(closed ? Duration.ZERO : RETRY);
      }
    } catch (InterruptedException _) {
      // Closed.
    }
  }

  private void attempt() {
    IOException cannotListen = listen();
    try (Socket attempt = new Socket()) {
      socket = attempt;
      if (closed) {
        return;
      }
      // A rank 0 that cannot listen calls too, in case another has its place.
      attempt.connect(settings.resolve(), CONNECT_MS);
      SecureChannel channel = new SecureChannel(attempt, settings.secret(), true);
      channel.send(handler.hello());
      while (!closed) {
        Message message = channel.receive();
        if (message.verb() == Verb.WELCOME) {
          use(channel);
        }
        handler.onMessage(message);
      }
    } catch (IOException e) {
      if (closed) {
        return;
      }
      if (cannotListen instanceof BindException) {
        handler.onRefusal(
            "rank 0 cannot listen at "
                + settings.address()
                + ": "
                + cannotListen.getMessage()
                + ". Give a free port on rank 0's host as "
                + Settings.ADDRESS);
      } else if (e instanceof SecureChannel.Mismatch) {
        handler.onMismatch(String.valueOf(e.getMessage()));
      } else {
        handler.onDown(
            e instanceof EOFException
                ? "it closed the connection"
                : e instanceof UnknownHostException
                    ? "no such host"
                    : String.valueOf(e.getMessage()));
      }
    } finally {
      use(null);
    }
  }

  private @Nullable IOException listen() {
    try {
      if (settings.rank() == 0 && coordinator == null) {
        Coordinator started = new Coordinator(settings, warn);
        coordinator = started;
        if (closed) {
          started.close();
        }
      }
      return null;
    } catch (IOException e) {
      return e;
    }
  }

  boolean isClosed() {
    return closed;
  }

  /** With {@code ended}, the coordinator has a last message to get out first. */
  void close(boolean ended) {
    closed = true;
    Coordinator own = coordinator;
    if (own != null && !ended) {
      own.close(); // First, or it would take this rank's going for a loss to report.
    }
    SecureChannel.close(socket);
    if (own != null && ended) {
      own.closeAfter(LAST_WORDS);
    }
    if (Thread.currentThread() != thread) {
      thread.interrupt();
    }
  }
}

package io.mca4j.launcher.rank;

import io.mca4j.framework.McaException;
import io.mca4j.launcher.control.ControlChannel;
import io.mca4j.launcher.control.Message;
import io.mca4j.launcher.session.RankStatus;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.LocalLauncher;
import io.mca4j.wireup.Supervisor;
import io.mca4j.wireup.Wireup;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A rank's end of the control channel, which is also the module of the {@code local} wire-up. */
public final class LauncherLink implements Rank.Reporter, LocalLauncher, Wireup, Supervisor {
  /** How long after a signal the launcher may still say that it ends the whole job. */
  private static final Duration STOP_DELAY = Duration.ofMillis(200);

  private static final Duration NOTE_TIMEOUT = Duration.ofSeconds(2);

  private final @Nullable ControlChannel channel;
  private final Identity identity;
  private final Path directory;
  final StandardStreams streams;
  private final Map<Integer, String> cards = new ConcurrentHashMap<>();
  private final CompletableFuture<Boolean> joined = new CompletableFuture<>();
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

  /** The listener may wait for a thread that waits for the next message. */
  private final Executor news =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().daemon().name("mca-wireup-local").factory());

  private volatile @Nullable Listener listener;
  private volatile Duration joinTimeout = Duration.ZERO;
  private volatile String joinSetting = "";
  private volatile CompletableFuture<Boolean> noted = new CompletableFuture<>();
  private volatile CompletableFuture<Boolean> moreCards = new CompletableFuture<>();
  private volatile CompletableFuture<byte[]> input = new CompletableFuture<>();

  /** Without a channel the rank is alone, and has nobody to wait for. */
  public LauncherLink(@Nullable ControlChannel channel, Message.Start start) {
    this.channel = channel;
    identity = start.identity();
    directory = Path.of(start.folder());
    streams = new StandardStreams(start.app());
    if (channel == null) {
      List.of(joined, released).forEach(event -> event.complete(true));
    }
  }

  /** Takes the launcher's messages until it has gone. */
  @SuppressWarnings("IfChainToSwitch") // For a switch the JVM would make a class at every start.
  void listen() {
    ControlChannel from = Objects.requireNonNull(channel);
    for (Message message = from.receive(); message != null; message = from.receive()) {
      if (message instanceof Message.Cards some) {
        for (int i = 0; i < some.cards().size(); i++) {
          cards.put(some.first() + i, some.cards().get(i));
        }
        moreCards.complete(true);
        joined.complete(true);
      } else if (message instanceof Message.NewCard other) {
        cards.put(other.rank(), other.card());
        tell(told -> told.onCard(other.rank(), other.card()));
      } else if (message instanceof Message.Stop stop) {
        stop(stop.culprit(), stop.reason());
      } else if (message instanceof Message.Input chunk) {
        input.complete(chunk.bytes());
      } else {
        (message == Message.Event.RELEASED ? released : noted).complete(true);
        if (released.isDone()) {
          moreCards.complete(false);
        }
      }
    }
    stop(-1, "the launcher has gone");
    noted.complete(true);
  }

  /** The answer to the join makes up for any earlier news. */
  private void tell(Consumer<Listener> what) {
    Listener told = listener;
    if (told != null && joined.isDone() && !joined.isCompletedExceptionally()) {
      news.execute(() -> what.accept(told));
    }
  }

  private void stop(int culprit, String reason) {
    stopped.complete(true);
    var failure = new McaException(McaException.Kind.PEER_FAILED, "The job ends: " + reason);
    joined.completeExceptionally(failure);
    released.completeExceptionally(failure);
    moreCards.completeExceptionally(failure);
    if (culprit >= 0 && culprit != identity.rank()) {
      tell(told -> told.onFailure(culprit, reason));
    }
  }

  private void send(Message message) {
    if (channel != null) {
      channel.send(message);
    }
  }

  @Override
  public Wireup wireup(Duration timeout, String setting) {
    joinTimeout = timeout;
    joinSetting = setting;
    return this;
  }

  @Override
  public Identity identity() {
    return identity;
  }

  @Override
  public void join(String card, Listener listener) {
    this.listener = listener;
    send(new Message.Join(identity.rank(), own(card)));
    if (!within(joinTimeout, joined)) {
      throw new McaException(
          McaException.Kind.PEER_FAILED,
          ("wireup/local on %s: not every rank has started within %s. 'mca ps' lists their"
                  + " processes.")
              .formatted(identity, joinSetting));
    }
  }

  @Override
  public String card(int rank) {
    if (!cards.containsKey(rank)) {
      fetchCard(rank);
    }
    String card = cards.get(rank);
    if (card == null) {
      throw new McaException("wireup/local on " + identity + " has no card of rank " + rank + ".");
    }
    return card;
  }

  private void fetchCard(int rank) {
    synchronized (cards) {
      moreCards = new CompletableFuture<>();
      if (joined.isDone() && !released.isDone()) {
        send(new Message.WantCard(identity.rank(), rank));
        within(joinTimeout, moreCards);
      } else if (released.isCompletedExceptionally()) {
        within(joinTimeout, released); // It throws why the job ends.
      }
    }
  }

  @Override
  public boolean republish(String card) {
    send(new Message.Republish(identity.rank(), own(card)));
    return true;
  }

  private String own(String card) {
    if (card.length() > MAX_CARD_CHARS) {
      throw new McaException(
          McaException.Kind.LIMIT,
          "A card has at most %s characters, and this one has %s."
              .formatted(MAX_CARD_CHARS, card.length()));
    }
    cards.put(identity.rank(), card);
    return card;
  }

  @Override
  public void leave() {
    send(new Message.Leave(identity.rank()));
    await(released);
  }

  @Override
  public void abort(int status, String message) {
    if (channel == null) {
      throw new McaException(message);
    }
    fail(status, message);
  }

  @Override
  public void finish() {
    listener = null;
  }

  @Override
  public Optional<Supervisor> supervisor() {
    return Optional.of(this);
  }

  @Override
  public void protect() {
    streams.protect(new LauncherInput());
    send(Message.Event.PROTECT);
  }

  @Override
  public Path directory() {
    return directory;
  }

  @Override
  public Lines linesWritten() {
    return new Lines(streams.out.mark(), streams.err.mark());
  }

  @Override
  public void resumeAfter(Lines lines) {
    streams.out.resumeAfter(lines.out());
    streams.err.resumeAfter(lines.err());
  }

  @Override
  public void reportReplay(long checkpoint, long events, long sends) {
    send(new Message.Replaying(new RankStatus.Replay(checkpoint, events, sends)));
  }

  @Override
  public void warn(List<String> warnings) {
    send(new Message.Warn(warnings));
  }

  @Override
  public void fail(int status, String message) {
    report(new Message.Fail(status, message));
  }

  @Override
  public void exit(int status) {
    report(new Message.Exit(status));
  }

  /** Waits until the launcher knows, so that no peer's reaction can reach it first. */
  private synchronized void report(Message message) {
    if (!stopped.isDone()) {
      noted = new CompletableFuture<>();
      send(message);
      within(NOTE_TIMEOUT, noted);
    }
  }

  /** A rank that will be restarted leaves everything as a SIGKILL would. */
  @Override
  public boolean cleanUpOnSignal() {
    if (streams.isProtected()) {
      return within(STOP_DELAY, stopped);
    }
    report(Message.Event.SIGNALLED);
    return true;
  }

  @Override
  public void disconnect() {
    Objects.requireNonNull(channel).close();
  }

  private static boolean within(Duration timeout, CompletableFuture<Boolean> event) {
    return await(event.copy().completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS));
  }

  private static boolean await(CompletableFuture<Boolean> event) {
    try {
      return event.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof McaException stopped ? stopped : e;
    }
  }

  /** Standard input by way of the launcher, which keeps it for the next incarnation. */
  private final class LauncherInput extends InputStream {
    private ByteBuffer chunk = ByteBuffer.allocate(0);
    private long position;

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
      if (!chunk.hasRemaining()) {
        input = new CompletableFuture<>();
        send(new Message.Read(position));
        chunk = ByteBuffer.wrap(input.join());
        position += chunk.remaining();
      }
      int count = Math.min(length, chunk.remaining());
      chunk.get(bytes, offset, count);
      return count == 0 && length > 0 ? -1 : count;
    }
  }
}

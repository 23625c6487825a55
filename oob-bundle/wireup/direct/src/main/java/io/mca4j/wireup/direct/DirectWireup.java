package io.mca4j.wireup.direct;

import io.mca4j.framework.McaException;
import io.mca4j.framework.McaException.Kind;
import io.mca4j.framework.ParameterException;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Supervisor;
import io.mca4j.wireup.Wireup;
import io.mca4j.wireup.direct.Message.Verb;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One rank's view of the job. Whoever started a process is also the one to start it again. */
final class DirectWireup implements Wireup, Supervisor, Uplink.Handler {
  private static final Duration FIRST_REPORT = Duration.ofSeconds(2);
  private static final Duration NEXT_REPORT = Duration.ofSeconds(30);
  private static final Duration ABORT_PATIENCE = Duration.ofSeconds(10);
  private static final int MAX_REASON_CHARS = 8000;

  private final Settings settings;
  private final Consumer<String> warn;
  private final IntConsumer onAbort;
  private final Uplink uplink;
  private final String host;
  private final String network;
  private final Map<Integer, String> cards = new ConcurrentHashMap<>();
  private final CompletableFuture<Boolean> abortHeard = new CompletableFuture<>();

  // The uplink's thread writes these, and then wakes those who wait on this object.
  private volatile @Nullable Identity identity;
  private volatile @Nullable McaException failure;
  private volatile String awaited;
  private volatile boolean released;

  private volatile @Nullable Listener listener;
  private volatile boolean logged;
  private volatile boolean aborting;

  // These belong to the uplink's thread.
  private int[] incarnations = {};
  private @Nullable Long lostNs;

  DirectWireup(Settings settings, Consumer<String> warn, IntConsumer onAbort) throws IOException {
    this.settings = settings;
    this.warn = warn;
    this.onAbort = onAbort;
    host = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    // Ranks are on one host if they share a loopback interface, which containers on one kernel may
    // not.
    network =
        Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip()
            + Files.readSymbolicLink(Path.of("/proc/self/ns/net"));
    awaited = "rank 0 at " + settings.address();
    uplink = new Uplink(settings, this, warn);
  }

  @Override
  public void init() throws InterruptedException {
    uplink.start();
    try {
      await(() -> identity != null, () -> awaited);
    } catch (McaException | InterruptedException e) {
      uplink.close(false);
      throw e;
    }
  }

  /** Waits up to the timeout, and says now and then for whom. */
  private synchronized void await(BooleanSupplier done, Supplier<String> whom)
      throws InterruptedException {
    long start = System.nanoTime();
    long reportNs = FIRST_REPORT.toNanos();
    String reported = "";
    long reportedNs = 0;
    while (!done.getAsBoolean()) {
      throwFailure();
      long waitedNs = System.nanoTime() - start;
      long leftNs = settings.timeout().toNanos() - waitedNs;
      String missing = whom.get();
      if (leftNs <= 0) {
        throw new McaException(
            Kind.PEER_FAILED,
            "Rank "
                + settings.rank()
                + " gave up waiting for "
                + missing
                + " after "
                + settings.limit()
                + ".");
      }
      if (waitedNs >= reportNs) {
        if (!missing.equals(reported) || waitedNs - reportedNs >= NEXT_REPORT.toNanos()) {
          warn.accept("Rank " + settings.rank() + " waits for " + missing + ".");
          reported = missing;
          reportedNs = waitedNs;
        }
        reportNs = waitedNs + FIRST_REPORT.toNanos();
      }
      TimeUnit.NANOSECONDS.timedWait(this, Math.min(leftNs, reportNs - waitedNs));
    }
  }

  private void throwFailure() {
    McaException cause = failure;
    if (cause != null) {
      throw cause;
    }
  }

  private synchronized void wake() {
    notifyAll();
  }

  @Override
  public Message hello() {
    Identity self = identity;
    return Message.of(
            Verb.HELLO,
            settings.rank(),
            settings.size(),
            network,
            host,
            self == null ? "" : self.jobId())
        .and(incarnations);
  }

  @Override
  public void onMessage(Message message) {
    switch (message.verb()) {
      case WAIT -> awaited = message.text(0);
      case REFUSE ->
          onRefusal(
              "rank 0 at " + settings.address() + " refuses this process: " + message.text(0));
      case WELCOME -> onWelcome(message);
      case RESTART -> incarnations[message.number(0)] = message.number(1);
      case CARD -> onCard(message.number(0), message.text(1));
      case FAIL -> onFailure(message.number(0), message.text(1));
      case RELEASE -> {
        uplink.close(true);
        released = true;
      }
      case ABORT -> {
        uplink.close(true);
        if (!aborting) {
          System.err.println(message.text(1));
        }
        abortHeard.complete(true);
        onAbort.accept(message.number(0));
        loseAll("the job was aborted: " + message.text(1));
      }
      default -> onRefusal("rank 0 sent " + message.verb());
    }
    wake();
  }

  private void onWelcome(Message welcome) {
    lostNs = null;
    incarnations = welcome.numbersFrom(2);
    if (identity == null) {
      String jobId = welcome.text(0);
      // Each job has a secret of its own, however long the file stays the same.
      byte[] secret =
          SecureChannel.derive(settings.secret(), "job", jobId.getBytes(StandardCharsets.UTF_8));
      identity =
          new Identity(
              jobId,
              settings.rank(),
              settings.size(),
              welcome.number(1),
              incarnations[settings.rank()],
              host,
              HexFormat.of().formatHex(secret));
    }
  }

  private void onCard(int rank, String card) {
    if (rank != settings.rank()) {
      String before = cards.put(rank, card);
      Listener joined = listener;
      if (joined != null && before != null && !before.equals(card)) {
        joined.onCard(rank, card);
      }
    }
  }

  private void onFailure(int rank, String reason) {
    if (failure == null) {
      failure = new McaException(Kind.PEER_FAILED, "Rank " + rank + " has failed: " + reason + ".");
    }
    Listener joined = listener;
    if (joined != null) {
      joined.onFailure(rank, reason);
    }
  }

  @Override
  public void onDown(String cause) {
    awaited = "rank 0 at " + settings.address() + " (" + cause + ")";
    if (identity == null) {
      return;
    }
    if (lostNs == null) {
      lostNs = System.nanoTime();
      if (logged) {
        warn.accept(
            "Rank "
                + settings.rank()
                + " lost "
                + awaited
                + ". The job waits for it to be started again.");
      }
    }
    if (!logged && cards.containsKey(0)) {
      loseRankZero(
          "its process ended or its host went silent, and the job does not log its messages");
    } else if (System.nanoTime() - lostNs > settings.timeout().toNanos()) {
      loseRankZero("it did not come back within " + settings.limit());
    }
  }

  private void loseRankZero(String reason) {
    uplink.close(false);
    onFailure(0, reason);
    wake();
  }

  /** A rank 0 that is started again with the wrong secret must not end the job. */
  @Override
  public void onMismatch(String cause) {
    if (identity == null) {
      onRefusal("cannot join the process at " + settings.address() + ": " + cause);
    } else {
      onDown(cause);
    }
  }

  @Override
  public void onRefusal(String cause) {
    uplink.close(false);
    if (identity == null) {
      failure =
          new ParameterException("Rank " + settings.rank() + " is not in the job: " + cause + ".");
    } else {
      loseAll(cause);
    }
    wake();
  }

  private void loseAll(String reason) {
    failure =
        new McaException(Kind.PEER_FAILED, "Rank " + settings.rank() + " cannot go on: " + reason);
    for (int rank = 0; rank < settings.size(); rank++) {
      onFailure(rank, reason);
    }
  }

  @Override
  public Identity identity() {
    return Objects.requireNonNull(identity);
  }

  @Override
  public void join(String card, Listener listener) {
    this.listener = listener;
    republish(card);
    boolean interrupted = Thread.interrupted();
    try {
      await(
          () -> cards.size() == settings.size(),
          () ->
              Roster.name(settings.size(), rank -> !cards.containsKey(rank))
                  + " to start messaging");
    } catch (InterruptedException e) {
      interrupted = true;
      throw new McaException(
          Kind.BAD_STATE, "Rank " + settings.rank() + " was interrupted as it joined.", e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public String card(int rank) {
    return Objects.requireNonNull(cards.get(rank));
  }

  @Override
  public boolean republish(String card) {
    if (card.length() > MAX_CARD_CHARS) {
      throw new McaException(
          Kind.LIMIT,
          "A card has at most "
              + MAX_CARD_CHARS
              + " characters, and this one has "
              + card.length()
              + ".");
    }
    cards.put(settings.rank(), card);
    uplink.say(Message.of(Verb.CARD, settings.rank(), card));
    return true;
  }

  /**
   * A rank that is alive may compute for as long as it likes. The wait for a lost one has the
   * timeout.
   */
  @Override
  public void leave() {
    uplink.say(Message.of(Verb.LEAVE));
    boolean interrupted = false;
    try {
      synchronized (this) {
        while (!released) {
          throwFailure();
          try {
            wait();
          } catch (InterruptedException _) {
            interrupted = true;
          }
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void abort(int status, String message) {
    if (!abortHeard.isDone()) {
      aborting = true;
      System.err.println(message);
      if (!uplink.isClosed()) {
        uplink.say(
            Message.of(
                Verb.ABORT,
                status,
                message.substring(0, Math.min(message.length(), MAX_REASON_CHARS))));
        abortHeard.completeOnTimeout(false, ABORT_PATIENCE.toNanos(), TimeUnit.NANOSECONDS).join();
      }
    }
  }

  @Override
  public Optional<Supervisor> supervisor() {
    return Optional.of(this);
  }

  @Override
  public void protect() {
    logged = true;
    uplink.say(Message.of(Verb.PROTECT));
  }

  @Override
  public Path directory() {
    return new RankFolder(settings, identity().jobId()).create();
  }

  /** Nobody stands between this process and its output, so a replay prints its lines again. */
  @Override
  public Lines linesWritten() {
    return new Lines(0, 0);
  }

  @Override
  public void resumeAfter(Lines lines) {}

  @Override
  public void reportReplay(long checkpoint, long events, long sends) {
    warn.accept(
        "Rank "
            + settings.rank()
            + " rejoins from "
            + (checkpoint == 0 ? "the start" : "checkpoint " + checkpoint)
            + ", and replays "
            + events
            + " events and "
            + sends
            + " sends.");
  }

  @Override
  public void finish() {
    // A rank that is merely stopped may be started again, and needs its log then.
    boolean over = released || abortHeard.getNow(false);
    if (failure == null) {
      failure = new McaException(Kind.BAD_STATE, "Rank " + settings.rank() + " has been stopped.");
    }
    uplink.close(false);
    wake();
    try {
      if (over) {
        new RankFolder(settings, identity().jobId()).remove();
      }
    } catch (IOException e) {
      warn.accept("Cannot remove this rank's files: " + e + ".");
    }
  }
}

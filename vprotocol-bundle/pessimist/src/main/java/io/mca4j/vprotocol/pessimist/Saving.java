package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.McaContext;
import io.mca4j.framework.McaException;
import io.mca4j.framework.Param;
import io.mca4j.framework.Parameters;
import io.mca4j.oob.Notices;
import io.mca4j.oob.intercept.Interception;
import io.mca4j.vprotocol.pessimist.SaveNotice.Purpose;
import io.mca4j.wireup.Wiring;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Saving and resuming, as one rank's module sees them. Threads: under oob's exclusion, apart from
 * {@link #resumeInto}, which comes before any messaging, and {@link #counters}.
 */
@Param(
    key = Saving.DIR,
    type = Param.Type.TEXT,
    level = 2,
    help =
        "A folder on storage that all hosts share. The job saves itself there, and the same command"
            + " resumes it from there, on any hosts.")
@Param(
    key = Saving.INTERVAL,
    type = Param.Type.DURATION,
    byDefault = "600s",
    max = "2592000s",
    live = true,
    level = 2,
    help =
        "The time from the start of one save to that of the next. With 0s, a job is saved only on request.")
@Param(
    key = Saving.TIMEOUT,
    type = Param.Type.DURATION,
    byDefault = "600s",
    min = "1s",
    max = "86400s",
    live = true,
    level = 5,
    help =
        "How long a save may take before it counts as failed, and how long a resuming rank waits for the others to load theirs.")
@Param(
    key = Saving.LEASE,
    type = Param.Type.DURATION,
    byDefault = "10s",
    min = "100ms",
    max = "1800s",
    level = 5,
    help =
        "How long a starting job watches the save folder for signs of another, unless the last one"
            + " finished or was stopped after a save. Keep it above the longest pause of a rank.")
final class Saving implements Notices.Handler {
  static final String DIR = "vprotocol_pessimist_save_dir";
  static final String INTERVAL = "vprotocol_pessimist_save_interval";
  static final String TIMEOUT = "vprotocol_pessimist_save_timeout";
  static final String LEASE = "vprotocol_pessimist_save_lease";

  /** Notices are lost in a restart, so one that has had no answer is sent again. */
  static final Duration RESEND_PERIOD = Duration.ofSeconds(1);

  private static final Duration DISCARD_TIMEOUT = Duration.ofMinutes(1);

  /** What saving needs of its rank. */
  record Surroundings(
      Wiring wiring, Notices notices, Interception interception, McaContext context) {}

  private final Surroundings rank;
  private final SaveFolder folder;
  private final FolderLease lease;
  private final Supplier<Scheduler> schedulers;
  private final Parameters parameters;
  private final boolean first;
  private final SaveCounters tally = new SaveCounters();
  private final Map<String, CompletableFuture<String>> requests = new HashMap<>();

  private @Nullable Scheduler scheduler;
  private @Nullable SaveParticipant participant;
  private @Nullable SaveCoordinator coordinator;

  Saving(Surroundings rank, SaveFolder folder, Supplier<Scheduler> schedulers) {
    this.rank = rank;
    this.folder = folder;
    this.schedulers = schedulers;
    lease = new FolderLease(folder);
    parameters = rank.context().parameters();
    first = folder.identity().rank() == 0;
  }

  Surroundings rank() {
    return rank;
  }

  SaveFolder folder() {
    return folder;
  }

  FolderLease lease() {
    return lease;
  }

  SaveCounters tally() {
    return tally;
  }

  Map<String, Long> counters() {
    return tally.byName();
  }

  /** Loads the newest whole save, if there is one, unless a restarted rank has its own log. */
  void resumeInto(Storage storage, long minChunkBytes) throws IOException {
    if (folder.identity().incarnation() > 0 && hasLog(storage)) {
      return;
    }
    Log.erase(storage);
    Resumption resumption = new Resumption(folder, rank.context());
    try {
      folder.makeRoot();
      if (first) {
        // Before the lease too, so that a wrong command neither waits nor takes the folder.
        resumption.refuseOtherJobs();
        lease.acquire(parameters.duration(LEASE), rank.context()::warn);
        scheduler();
        resumption.refuseOtherJobs();
      }
      tally.resumedFrom.set(resumption.run(storage, minChunkBytes));
      // The log maps the files anew. A second mapping would keep their space after a deletion.
      storage.close();
    } catch (FolderLease.InUse e) {
      throw parameters.invalid(
          DIR, "is in use: " + e.getMessage() + ". End that job, or name another folder.");
    } catch (IOException e) {
      throw parameters.invalid(
          DIR,
          "is not a folder that can be written: "
              + SaveFolder.reason(e)
              + ". Mend that, or name another.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new McaException(McaException.Kind.BAD_STATE, "The start was interrupted.", e);
    }
  }

  private static boolean hasLog(Storage storage) throws IOException {
    boolean found =
        storage.names().contains(Head.NAME) && !Head.isUnfinished(storage.open(Head.NAME));
    storage.close();
    return found;
  }

  /** From its first use on, rank 0 renews the lease. */
  private Scheduler scheduler() {
    if (scheduler == null) {
      scheduler = schedulers.get();
      if (first) {
        scheduler.every(
            parameters.duration(LEASE).dividedBy(FolderLease.RENEWALS_PER_LEASE), this::renew);
      }
    }
    return scheduler;
  }

  private void renew() {
    try {
      lease.renew();
    } catch (IOException e) {
      // The next save begins with the same, and reports it.
      rank.context().trace(10, "the lease was not renewed: " + SaveFolder.reason(e));
    }
  }

  /** Begins to take part in saves. */
  void start(Log log, Trimmer trimmer) {
    rank.interception()
        .exclusively(
            () -> {
              participant = new SaveParticipant(this, scheduler(), log, trimmer);
              coordinator = first ? new SaveCoordinator(this, scheduler()) : null;
              rank.notices().listen(SaveNotice.TOPIC, this);
              return true;
            });
  }

  /** Lets go of the log. A save that is under way is begun again with the successor. */
  void stop() {
    leave();
    if (scheduler != null) {
      scheduler.close();
    }
    scheduler = null;
    requests.values().forEach(request -> request.cancel(false));
    requests.clear();
  }

  private void leave() {
    if (participant != null) {
      rank.notices().listen(SaveNotice.TOPIC, null);
      participant.close();
    }
    participant = null;
    coordinator = null;
  }

  /** Every rank has finished, so the same command should start over. */
  void discard() {
    leave();
    requests.values().forEach(request -> request.completeExceptionally(finished()));
    if (first && !scheduler().runAndWait(this::erase, DISCARD_TIMEOUT)) {
      warnNotErased("it did not answer within " + DISCARD_TIMEOUT.toSeconds() + " s");
    }
  }

  private void erase() {
    try {
      lease.check();
      folder.erase();
      lease.delete();
    } catch (IOException e) {
      warnNotErased(SaveFolder.reason(e));
    }
  }

  private void warnNotErased(String reason) {
    rank.context()
        .warn("cannot delete the finished job's saves in " + folder.root() + ": " + reason + ".");
  }

  private static McaException finished() {
    return new McaException(
        McaException.Kind.BAD_STATE, "The job has finished, so there is nothing to save.");
  }

  /** Asks rank 0 for a save of the job as it is now, or later. */
  CompletableFuture<String> request(boolean stop) {
    if (participant == null) {
      throw finished();
    }
    var request =
        new SaveNotice(
            Purpose.REQUEST, SaveManifest.newId(folder.identity().rank()), stop ? 1 : 0, "");
    var answer = new CompletableFuture<String>();
    requests.put(request.id(), answer);
    // The request may have to wait for a save that is under way.
    ask(
        request,
        scheduler().nowNs() + 2 * parameters.duration(TIMEOUT).plus(RESEND_PERIOD).toNanos());
    return answer;
  }

  private void ask(SaveNotice request, long deadlineNs) {
    if (scheduler().nowNs() - deadlineNs > 0) {
      String text = "Rank 0 has not answered within twice " + parameters.describe(TIMEOUT) + ".";
      onAnswer(new SaveNotice(Purpose.ANSWER, request.id(), 0, text));
    } else if (requests.containsKey(request.id())) {
      scheduler().after(RESEND_PERIOD, () -> ask(request, deadlineNs));
      request.send(rank.notices(), 0);
    }
  }

  private void onAnswer(SaveNotice answer) {
    CompletableFuture<String> request = requests.remove(answer.id());
    if (request != null && answer.number() == 1) {
      request.complete(answer.text());
    } else if (request != null) {
      request.completeExceptionally(new McaException(McaException.Kind.OTHER, answer.text()));
    }
  }

  @Override
  public void onNotice(int source, byte[] bytes) {
    SaveNotice notice = SaveNotice.decode(bytes);
    switch (notice.purpose()) {
      case READY, HOLD, SNAPSHOT, COPY, END -> Objects.requireNonNull(participant).onStep(notice);
      case DONE, INTERRUPTED, FAILED -> Objects.requireNonNull(coordinator).onReply(source, notice);
      case REQUEST -> Objects.requireNonNull(coordinator).onRequest(source, notice);
      case ANSWER -> onAnswer(notice);
    }
  }
}

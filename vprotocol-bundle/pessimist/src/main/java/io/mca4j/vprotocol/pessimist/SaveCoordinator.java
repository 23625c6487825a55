package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.Parameters;
import io.mca4j.vprotocol.Checkpoints;
import io.mca4j.vprotocol.pessimist.SaveNotice.Purpose;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's side of saving: it takes all ranks through the steps of {@link SaveNotice.Purpose}, one
 * save at a time, and commits. It keeps nothing that the folder does not hold, so a successor just
 * begins again. Threads: under oob's exclusion, apart from the work in the background.
 */
final class SaveCoordinator {
  /** A rank that answers late, say in a collection, costs another attempt and not a long hold. */
  private static final Duration FIRST_HOLD = Duration.ofMillis(40);

  private static final Duration LONGEST_HOLD = Duration.ofSeconds(5);

  /** Lets the answer reach whoever asked for the stop. */
  private static final Duration STOP_DELAY = Duration.ofSeconds(1);

  /** More only exist where deleting fails; their ids must fit into a notice. */
  private static final int MAX_SAVES = 64;

  private record Request(int rank, boolean stop) {}

  /**
   * What the folder says before an attempt.
   *
   * @param base the newest save of these very logs, or empty
   */
  private record Plan(String id, String base, List<String> existing) {}

  private final Saving.Surroundings rank;
  private final SaveFolder folder;
  private final FolderLease lease;
  private final Scheduler scheduler;
  private final Parameters parameters;
  private final int size;

  /** By id: requests that came before the present attempt's hold, and those that came later. */
  private final Map<String, Request> served = new HashMap<>();

  private final Map<String, Request> waiting = new HashMap<>();

  /** The answers to the last save's requests. One that is sent again must not cause another. */
  private final Map<String, SaveNotice> answers = new HashMap<>();

  private final BitSet pending = new BitSet();

  private boolean busy;
  private boolean failing;
  private @Nullable String lastAnswer;
  private long begunNs;
  private Duration hold = FIRST_HOLD;

  /** Tells late results from those of the present attempt. */
  private long attempt;

  private @Nullable Plan plan;

  /** What the pending ranks have yet to confirm; null while this rank works in the folder. */
  private @Nullable SaveNotice step;

  private Instant time = Instant.EPOCH;
  private long bytes;

  SaveCoordinator(Saving saving, Scheduler scheduler) {
    rank = saving.rank();
    folder = saving.folder();
    lease = saving.lease();
    this.scheduler = scheduler;
    parameters = rank.context().parameters();
    size = folder.identity().size();
    begunNs = scheduler.nowNs();
    scheduler.after(Duration.ZERO, this::tick);
  }

  private void tick() {
    Duration interval = parameters.duration(Saving.INTERVAL);
    Duration next = Saving.RESEND_PERIOD;
    if (busy && lastAnswer == null) {
      if (since().compareTo(parameters.duration(Saving.TIMEOUT)) > 0) {
        fail(timedOut());
      } else {
        sendStep();
      }
    } else if (!busy && !interval.isZero() && since().compareTo(interval) >= 0) {
      begin();
    }
    if (!interval.isZero()) {
      Duration left = interval.minus(since());
      next = Collections.min(List.of(next, left.isPositive() ? left : interval));
    }
    scheduler.after(next, this::tick);
  }

  private Duration since() {
    return Duration.ofNanos(scheduler.nowNs() - begunNs);
  }

  private String timedOut() {
    String what =
        step == null
            ? "the folder did not answer"
            : "rank "
                + pending.nextSetBit(0)
                + (step.purpose() == Purpose.COPY ? " did not copy its log" : " did not answer");
    return what + " within " + parameters.describe(Saving.TIMEOUT);
  }

  void onRequest(int source, SaveNotice request) {
    SaveNotice known = answers.get(request.id());
    if (known != null) {
      known.send(rank.notices(), source);
    } else if (lastAnswer != null) {
      new SaveNotice(Purpose.ANSWER, request.id(), 1, lastAnswer).send(rank.notices(), source);
    } else if (!served.containsKey(request.id())) {
      waiting.put(request.id(), new Request(source, request.number() == 1));
      if (!busy) {
        begin();
      }
    }
  }

  private void begin() {
    busy = true;
    begunNs = scheduler.nowNs();
    hold = FIRST_HOLD;
    beginAttempt();
  }

  private void beginAttempt() {
    submit(
        this::prepare,
        prepared -> {
          plan = prepared;
          bytes = 0;
          take(new SaveNotice(Purpose.READY, prepared.id()));
        });
  }

  private <T> void submit(Scheduler.Work<T> work, Consumer<T> onResult) {
    long present = attempt;
    step = null;
    scheduler.submit(
        work,
        result -> {
          if (attempt == present) {
            onResult.accept(result);
          }
        },
        reason -> {
          if (attempt == present) {
            fail(reason);
          }
        });
  }

  private Plan prepare() throws IOException {
    lease.renew();
    List<String> existing = folder.saves();
    if (existing.size() > MAX_SAVES) {
      throw new IOException("it holds more than " + MAX_SAVES + " saves. Delete the oldest");
    }
    long number = existing.isEmpty() ? 1 : SaveManifest.number(existing.getFirst()) + 1;
    String base = existing.stream().filter(this::isOfTheseLogs).findFirst().orElse("");
    return new Plan(SaveManifest.newId(number), base, existing);
  }

  /** A save that this run passed over has other records under the same numbers. */
  private boolean isOfTheseLogs(String id) {
    try {
      return folder.manifest(id).run().equals(folder.identity().jobId())
          || Resumption.beganWith(folder, id);
    } catch (IOException damaged) {
      return false;
    }
  }

  private void take(SaveNotice next) {
    step = next;
    pending.set(0, size);
    sendStep();
  }

  /** Rank 0 comes last, since its reply is handled at once and may begin the next step. */
  private void sendStep() {
    SaveNotice present = step;
    if (present != null) {
      for (int to : pending.stream().boxed().toList().reversed()) {
        present.send(rank.notices(), to);
      }
    }
  }

  void onReply(int source, SaveNotice reply) {
    SaveNotice present = step;
    if (present == null || !present.id().equals(reply.id())) {
      return;
    }
    if (reply.purpose() == Purpose.FAILED) {
      fail("rank " + source + ": " + reply.text());
    } else if (reply.purpose() == Purpose.INTERRUPTED) {
      endAttempt(0, Objects.requireNonNull(plan).existing());
      hold = Collections.min(List.of(hold.multipliedBy(2), LONGEST_HOLD));
      beginAttempt();
    } else if (reply.text().equals(present.purpose().name()) && pending.get(source)) {
      pending.clear(source);
      bytes += reply.number();
      if (pending.isEmpty()) {
        advance(present.purpose(), Objects.requireNonNull(plan));
      }
    }
  }

  private void advance(Purpose done, Plan present) {
    switch (done) {
      case READY -> {
        served.putAll(waiting);
        waiting.clear();
        time = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        take(new SaveNotice(Purpose.HOLD, present.id(), hold.toNanos() / 1000, ""));
      }
      case HOLD -> take(new SaveNotice(Purpose.SNAPSHOT, present.id()));
      case SNAPSHOT -> {
        String saves = present.base() + " " + String.join(" ", present.existing());
        take(new SaveNotice(Purpose.COPY, present.id(), 0, saves));
      }
      default -> {
        Instant taken = time;
        boolean stop = served.values().stream().anyMatch(Request::stop);
        submit(() -> commit(present, taken, stop), kept -> succeed(present.id(), kept, stop));
      }
    }
  }

  private List<String> commit(Plan present, Instant taken, boolean stop) throws IOException {
    lease.check();
    folder.commit(present.id(), taken);
    List<String> kept = List.of(present.id(), present.base());
    folder.keepOnly(kept);
    if (stop) {
      lease.release();
    }
    return kept;
  }

  private void succeed(String id, List<String> kept, boolean stop) {
    endAttempt(1, kept);
    String save = "save " + SaveManifest.number(id) + " in " + folder.root();
    String answer =
        String.format(
            Locale.ROOT,
            "Made %s: %.1f MiB were new, and it took %.2f s.",
            save,
            bytes / 1048576.0,
            since().toNanos() / 1e9);
    rank.context().trace(5, answer);
    if (failing) {
      rank.context().warn("saving works again, with " + save);
    }
    failing = false;
    if (stop) {
      lastAnswer = answer + " The job stops.";
      served.putAll(waiting);
      answer(true, lastAnswer);
      String line = "the job stops after " + save + ". The same command resumes it.";
      scheduler.after(STOP_DELAY, () -> rank.wiring().abort(Checkpoints.STOPPED_STATUS, line));
    } else {
      answer(true, answer);
      busy = false;
      if (!waiting.isEmpty()) {
        begin();
      }
    }
  }

  private void fail(String reason) {
    List<String> kept = new ArrayList<>(plan == null ? List.of() : plan.existing());
    if (plan != null && step == null) {
      kept.add(plan.id()); // The commit may have happened, or may yet.
    }
    endAttempt(-1, kept);
    String text =
        "cannot save the job in "
            + folder.root()
            + ": "
            + reason
            + ". The job goes on, and its last save stays.";
    if (!failing) {
      rank.context().warn(text + " Until one works, failures are only counted, as saves_failed.");
    }
    failing = true;
    busy = false;
    served.putAll(waiting);
    waiting.clear();
    answer(false, "vprotocol/pessimist " + text);
  }

  private void endAttempt(int outcome, List<String> kept) {
    var end =
        new SaveNotice(
            Purpose.END, plan == null ? "none" : plan.id(), outcome, String.join(" ", kept));
    attempt++;
    plan = null;
    step = null;
    for (int to = size - 1; to >= 0; to--) {
      end.send(rank.notices(), to);
    }
  }

  private void answer(boolean met, String text) {
    answers.clear();
    served.forEach(
        (id, request) -> {
          var answer = new SaveNotice(Purpose.ANSWER, id, met ? 1 : 0, text);
          answers.put(id, answer);
          answer.send(rank.notices(), request.rank());
        });
    served.clear();
  }
}

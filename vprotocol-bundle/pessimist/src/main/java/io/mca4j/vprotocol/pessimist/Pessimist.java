package io.mca4j.vprotocol.pessimist;

import io.mca4j.framework.McaException;
import io.mca4j.framework.Parameters;
import io.mca4j.oob.Notices;
import io.mca4j.oob.intercept.Choice;
import io.mca4j.oob.intercept.Positions;
import io.mca4j.vprotocol.LoggingProtocol;
import io.mca4j.vprotocol.pessimist.Counts.Kind;
import io.mca4j.wireup.Identity;
import io.mca4j.wireup.Supervisor;
import io.mca4j.wireup.Wiring;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The module: it opens and hands over the log, holds the program to the rules for checkpoints, and
 * ends the job on a {@link LogFault}.
 */
final class Pessimist implements LoggingProtocol {
  private final Wiring wiring;
  private final Notices notices;
  private final Parameters parameters;
  private final LogHome home;
  private final long minChunkBytes;
  private final @Nullable Saving saving;
  private final Identity identity;

  private final Counts counts = new Counts();

  private @Nullable Storage storage;
  private @Nullable Recorder recorder;
  private boolean restored;
  private boolean messaging;

  /** Makes a module that saves its job only if it is given {@code saving}. */
  Pessimist(
      Wiring wiring,
      Notices notices,
      Parameters parameters,
      LogHome home,
      long minChunkBytes,
      @Nullable Saving saving) {
    this.saving = saving;
    this.wiring = wiring;
    this.notices = notices;
    this.parameters = parameters;
    this.home = home;
    this.minChunkBytes = minChunkBytes;
    identity = wiring.identity();
  }

  @Override
  public String logFormat() {
    return "pessimist-" + Head.VERSION;
  }

  @Override
  public int logVersion() {
    return recorder().log().version();
  }

  @Override
  public Positions begin() {
    Recorder opened = open(null);
    long checkpoint = opened.log().checkpoints().end();
    counts.add(Kind.CHECKPOINTS, checkpoint);
    counts.add(Kind.RESTARTED_FROM_CHECKPOINT, checkpoint);
    counts.add(Kind.SENDS_TO_REPLAY, opened.sendsLeft());
    counts.add(Kind.EVENTS_TO_REPLAY, opened.eventsLeft());
    Supervisor supervisor = wiring.supervisor().orElse(null);
    if (supervisor != null) {
      supervisor.protect();
      if (identity.incarnation() > 0 || checkpoint + opened.sendsLeft() + opened.eventsLeft() > 0) {
        supervisor.reportReplay(checkpoint, opened.eventsLeft(), opened.sendsLeft());
      }
    }
    return opened.mark().positions();
  }

  /** The state is little-endian longs: two flags, the counters, then the recorder's. */
  @Override
  public byte[] handOver() {
    Recorder current = recorder;
    if (current == null) {
      return new byte[0];
    }
    long[] own = new long[2 + Counts.WORDS];
    counts.write(LongBuffer.wrap(own).put(restored ? 1 : 0).put(messaging ? 1 : 0));
    letGo();
    return current.handOver(own);
  }

  @Override
  public void takeOver(byte[] handedOver) {
    if (handedOver.length == 0) {
      return; // The job has finished, and its log is gone.
    }
    LongBuffer in = Mark.words(handedOver);
    restored = in.get() == 1;
    messaging = in.get() == 1;
    counts.read(in);
    open(in);
  }

  /** A failure has no {@link #prefix}: the selector says who and where. */
  private Recorder open(@Nullable LongBuffer handedOver) {
    finish();
    try {
      Storage opened = home.open();
      storage = opened;
      if (saving != null && handedOver == null) {
        saving.resumeInto(opened, minChunkBytes);
      }
      Log log = new Log(opened, identity.rank(), identity.size(), parameters, minChunkBytes);
      Trimmer trimmer = new Trimmer(log, notices, identity.rank(), identity.size());
      Recorder made =
          handedOver == null
              ? new Recorder(log, trimmer, identity.size())
              : new Recorder(log, trimmer, handedOver);
      notices.listen(Trimmer.TOPIC, trimmer);
      recorder = made;
      if (saving != null) {
        saving.start(log, trimmer);
      }
      return made;
    } catch (IOException e) {
      finish();
      throw new McaException(String.valueOf(LogFault.unwritable("its folder", e).getMessage()), e);
    } catch (LogFault fault) {
      finish();
      throw new McaException(String.valueOf(fault.getMessage()), fault);
    }
  }

  /** Unmapping is slow, so it is left to {@link #finish}, which no caller waits for. */
  private void letGo() {
    if (saving != null) {
      saving.stop();
    }
    if (recorder != null) {
      notices.listen(Trimmer.TOPIC, null);
    }
    recorder = null;
    home.release();
  }

  @Override
  public void finish() {
    letGo();
    if (storage != null) {
      storage.close();
    }
    storage = null;
  }

  @Override
  public void discard() {
    Storage open = storage;
    if (open == null) {
      return;
    }
    try {
      if (saving != null) {
        saving.discard();
      }
      home.markFinished();
      Log.erase(open);
    } catch (IOException e) {
      throw new McaException(
          prefix() + "cannot delete the finished job's log in " + open + ": " + e.getMessage(), e);
    } finally {
      finish();
    }
  }

  @Override
  public void onSend(int destination, int tag, long sequence, MemorySegment payload) {
    onSend(destination, 0, tag, sequence, payload);
  }

  @Override
  public void onSend(int destination, int context, int tag, long sequence, MemorySegment payload) {
    try {
      boolean logged = running().send(destination, context, tag, sequence, payload);
      counts.add(logged ? Kind.SENDS_LOGGED : Kind.SENDS_REPLAYED, 1);
    } catch (LogFault fault) {
      throw stop(fault);
    }
  }

  @Override
  public int onPost(long ordinal, int source, int tag) {
    try {
      Recorder current = running();
      if (!current.hasMatch(ordinal)) {
        return source;
      }
      counts.add(Kind.EVENTS_REPLAYED, 1);
      return current.replayMatch(source);
    } catch (LogFault fault) {
      throw stop(fault);
    }
  }

  @Override
  public void onMatch(long ordinal, boolean anySource, int source, long sequence, long bytes) {
    if (anySource) {
      addMatch(ordinal, source);
    }
  }

  @Override
  public void onCancel(long ordinal) {
    addMatch(ordinal, NO_SOURCE);
  }

  private void addMatch(long ordinal, int source) {
    try {
      recorder().addMatch(ordinal, source);
      counts.add(Kind.EVENTS_LOGGED, 1);
    } catch (LogFault fault) {
      throw stop(fault);
    }
  }

  @Override
  public long replay(Choice choice) {
    try {
      Recorder current = running();
      if (!current.hasChoice()) {
        current.allowChoice(choice);
        return LIVE;
      }
      counts.add(Kind.EVENTS_REPLAYED, 1);
      return current.replayChoice(choice);
    } catch (LogFault fault) {
      throw stop(fault);
    }
  }

  @Override
  public void onChoice(Choice choice, long outcome) {
    try {
      recorder().addChoice(choice, outcome);
      counts.add(Kind.EVENTS_LOGGED, 1);
    } catch (LogFault fault) {
      throw stop(fault);
    }
  }

  @Override
  public void onReconnect(int rank) {
    if (recorder != null) {
      recorder.trimmer().tell(rank);
    }
  }

  @Override
  public void onFinish() {
    try {
      running().finish();
    } catch (LogFault fault) {
      throw stop(fault);
    }
  }

  @Override
  public long end(int destination) {
    return recorder().log().sends(destination).end();
  }

  @Override
  public Entry read(int destination, long sequence) {
    try {
      counts.add(Kind.READS_FOR_RESENDING, 1);
      return recorder().readForResending(destination, sequence);
    } catch (LogFault fault) {
      throw stop(fault);
    }
  }

  @Override
  public boolean restore(Consumer<MemorySegment> reader) {
    if (restored || messaging) {
      throw new McaException(
          prefix()
              + "restore must be called once, before any message or reading of the clock: a"
              + " restarted rank cannot repeat what came before its checkpoint.");
    }
    try {
      MemorySegment state = recorder().savedState();
      if (state != null) {
        reader.accept(state);
        flushedSupervisor()
            .ifPresent(supervisor -> supervisor.resumeAfter(recorder().mark().lines()));
      }
      restored = true;
      return state != null;
    } catch (LogFault fault) {
      throw stop(fault);
    }
  }

  @Override
  public void checkpoint(Positions positions, List<MemorySegment> state) {
    if (!restored) {
      throw new McaException(
          prefix()
              + "checkpoint needs a call of restore at the program's start, or a restarted rank"
              + " would not load it.");
    }
    try {
      recorder()
          .checkpoint(
              positions,
              flushedSupervisor().map(Supervisor::linesWritten).orElse(Mark.START.lines()),
              state);
      counts.add(Kind.CHECKPOINTS, 1);
    } catch (LogFault fault) {
      throw stop(fault);
    }
  }

  @Override
  public CompletableFuture<String> saveJob(boolean stop) {
    if (saving == null) {
      throw new McaException(
          McaException.Kind.BAD_STATE,
          "This job has no folder to be saved in. Start it with --mca " + Saving.DIR + " FOLDER.");
    }
    return saving.request(stop);
  }

  @Override
  public Map<String, Long> counters() {
    Map<String, Long> counters = counts.byName();
    Recorder current = recorder;
    counters.put("used_bytes", current == null ? 0 : current.log().space().usedBytes());
    counters.put("reserved_bytes", current == null ? 0 : current.log().space().reservedBytes());
    if (saving != null) {
      counters.putAll(saving.counters());
    }
    return counters;
  }

  private Optional<Supervisor> flushedSupervisor() {
    System.out.flush();
    System.err.flush();
    return wiring.supervisor();
  }

  /** Returns the recorder for a messaging call of the application's. */
  private Recorder running() {
    if (!messaging) {
      if (!restored && counts.get(Kind.RESTARTED_FROM_CHECKPOINT) > 0) {
        throw LogFault.diverged(
            "the replay does not begin with restore, but the log goes on from checkpoint "
                + counts.get(Kind.RESTARTED_FROM_CHECKPOINT));
      }
      messaging = true;
    }
    return recorder();
  }

  private Recorder recorder() {
    Recorder current = recorder;
    if (current == null) {
      throw new McaException(prefix() + "the log is closed, since the job has finished.");
    }
    return current;
  }

  /**
   * Ends the whole job: a program could catch the exception, and a restart would only meet the same
   * fault.
   */
  private McaException stop(LogFault fault) {
    String message = prefix() + fault.getMessage();
    wiring.abort(1, message);
    return new McaException(message, fault);
  }

  private String prefix() {
    return "vprotocol/pessimist on rank " + identity.rank() + ": ";
  }
}

package io.mca4j.monitor.record;

import io.mca4j.oob.Notices;
import java.nio.ByteBuffer;

/** Measures rank 0's clock against this one by round trips, of which the quickest says the most. */
public final class ClockSync implements Notices.Handler, AutoCloseable {
  private static final String TOPIC = "monitor.clock";
  private static final int ROUND_TRIPS = 32;

  private final Notices notices;
  private final Recorder recorder;
  private int left = ROUND_TRIPS;

  public ClockSync(Notices notices, Recorder recorder) {
    this.notices = notices;
    this.recorder = recorder;
    notices.listen(TOPIC, this);
  }

  /**
   * Starts the round trips, each of which starts the next. Returns false before the rank has
   * joined.
   */
  public boolean start() {
    return notices.trySend(
        0, TOPIC, ByteBuffer.allocate(Long.BYTES).putLong(System.nanoTime()).array());
  }

  @Override
  public void onNotice(int source, byte[] bytes) {
    long now = System.nanoTime();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    long sentNs = in.getLong();
    if (!in.hasRemaining()) {
      boolean _ =
          notices.trySend(
              source,
              TOPIC,
              ByteBuffer.allocate(2 * Long.BYTES).putLong(sentNs).putLong(now).array());
      return;
    }
    recorder.onClock(in.getLong() - sentNs - (now - sentNs) / 2, now - sentNs);
    if (--left > 0) {
      boolean _ = start();
    }
  }

  @Override
  public void close() {
    notices.listen(TOPIC, null);
  }
}

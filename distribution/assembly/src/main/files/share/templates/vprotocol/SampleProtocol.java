package example.sample;

import io.mca4j.vprotocol.Protocol;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Counts sends. The counters are atomic because the shell reads them from its own thread. */
final class SampleProtocol implements Protocol {
  private final long largeBytes;
  private final AtomicLong small = new AtomicLong();
  private final AtomicLong large = new AtomicLong();

  SampleProtocol(long largeBytes) {
    this.largeBytes = largeBytes;
  }

  @Override
  public void onSend(int destination, int tag, long sequence, MemorySegment payload) {
    (payload.byteSize() < largeBytes ? small : large).incrementAndGet();
  }

  @Override
  public Map<String, Long> counters() {
    return Map.of("small_sends", small.get(), "large_sends", large.get());
  }
}

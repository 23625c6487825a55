package example.sample;

import io.mca4j.memory.Memory;
import io.mca4j.mpool.PageKind;
import io.mca4j.mpool.spi.Hints;
import io.mca4j.mpool.spi.PageSource;
import io.mca4j.mpool.spi.Pool;
import io.mca4j.mpool.spi.Slab;
import io.mca4j.posix.Mman;

/** A pool only supplies slabs. The base cuts them into blocks and unmaps them. */
final class SamplePool implements Pool, PageSource {
  private final Memory memory;

  SamplePool(Memory memory) {
    this.memory = memory;
  }

  @Override
  public PageSource source(Hints hints) {
    hints.requirePageBytes(Mman.PAGE_BYTES); // If it throws, the request goes to the next pool.
    return this;
  }

  @Override
  public long unitBytes() {
    return Mman.PAGE_BYTES;
  }

  @Override
  public long slabBytes() {
    return 4 << 20;
  }

  @Override
  public Slab map(long leastBytes, long wantedBytes, long alignment) {
    return new Slab(memory.map(wantedBytes, alignment), PageKind.NORMAL, Mman.PAGE_BYTES);
  }
}

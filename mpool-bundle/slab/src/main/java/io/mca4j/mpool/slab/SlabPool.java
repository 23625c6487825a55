package io.mca4j.mpool.slab;

import io.mca4j.memory.Memory;
import io.mca4j.mpool.PageKind;
import io.mca4j.mpool.spi.Hints;
import io.mca4j.mpool.spi.PageSource;
import io.mca4j.mpool.spi.Pool;
import io.mca4j.mpool.spi.Slab;
import io.mca4j.posix.Mman;

/** Supplies anonymous memory, which becomes resident only when it is touched. */
record SlabPool(Memory memory, long slabBytes) implements Pool, PageSource {

  @Override
  public PageSource source(Hints hints) {
    hints.requirePageBytes(Mman.PAGE_BYTES);
    return this;
  }

  @Override
  public long unitBytes() {
    return Mman.PAGE_BYTES;
  }

  @Override
  public Slab map(long leastBytes, long wantedBytes, long alignment) {
    return new Slab(memory.map(wantedBytes, alignment), PageKind.NORMAL, Mman.PAGE_BYTES);
  }
}

package io.mca4j.mpool.heap;

import io.mca4j.framework.testing.Jcstress;

final class CacheStressTest extends Jcstress {
  @Override
  protected Class<?> races() {
    return CacheRaces.class;
  }
}

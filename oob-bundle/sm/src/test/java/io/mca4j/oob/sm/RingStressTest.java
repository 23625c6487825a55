package io.mca4j.oob.sm;

import io.mca4j.framework.testing.Jcstress;

final class RingStressTest extends Jcstress {
  @Override
  protected Class<?> races() {
    return RingRaces.class;
  }
}

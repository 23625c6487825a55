package io.mca4j.oob.internal.progress;

import io.mca4j.framework.testing.Jcstress;

final class GateStressTest extends Jcstress {
  @Override
  protected Class<?> races() {
    return GateRaces.class;
  }
}

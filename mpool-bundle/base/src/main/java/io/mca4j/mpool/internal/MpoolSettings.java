package io.mca4j.mpool.internal;

import io.mca4j.framework.Parameters;
import java.time.Duration;

/** The base's parameters at one moment. */
record MpoolSettings(long floorBytes, boolean trackLeaks, Duration waitTimeout) {
  static final String LIMIT = "mpool_base_limit";
  static final String SPARE = "mpool_base_spare";
  static final String FLOOR = "mpool_base_floor";
  static final String TRACK_LEAKS = "mpool_base_track_leaks";
  static final String WAIT = "mpool_base_wait";

  /** For calls that come before the framework is open. */
  static final MpoolSettings UNOPENED = new MpoolSettings(0, false, Duration.ofSeconds(10));

  static MpoolSettings read(Parameters parameters) {
    return new MpoolSettings(
        parameters.size(FLOOR), parameters.bool(TRACK_LEAKS), parameters.duration(WAIT));
  }
}

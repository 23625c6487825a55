package io.mca4j.oob.sm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CopyChoiceTest {
  private static final int WINDOWS =
      10 * CopyChoice.JUDGEMENTS_PER_TRIAL * CopyChoice.WINDOWS_PER_JUDGEMENT;

  private final CopyChoice choice = new CopyChoice();

  @Test
  void itFollowsWhicheverWayIsFasterAtTheTime() {
    assertThat(shareOfSingleCopies(30_000, 80_000)).isBetween(0.001, 0.02);
    assertThat(shareOfSingleCopies(400_000, 80_000)).isGreaterThan(0.98);
    assertThat(shareOfSingleCopies(30_000, 80_000)).isLessThan(0.12);
  }

  @Test
  void oneLostTimeSliceChangesNothing() {
    shareOfSingleCopies(30_000, 80_000);
    while (choice.wantsSingleCopy()) {
      choice.record(true, CopyChoice.WINDOW_BYTES, 80_000);
    }
    choice.record(false, CopyChoice.WINDOW_BYTES, 4_000_000);
    choice.record(false, CopyChoice.WINDOW_BYTES, 30_000);
    assertThat(choice.wantsSingleCopy()).isFalse();
  }

  private double shareOfSingleCopies(long ringNs, long singleCopyNs) {
    int count = 0;
    for (int window = 0; window < WINDOWS; window++) {
      boolean single = choice.wantsSingleCopy();
      count += single ? 1 : 0;
      choice.record(single, CopyChoice.WINDOW_BYTES, single ? singleCopyNs : ringNs);
    }
    return (double) count / WINDOWS;
  }
}

package io.mca4j.oob.internal.match;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.oob.Oob;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the hashed queues against MPI's rule, stated as a scan of two lists. */
final class MatcherTest {
  private static boolean fits(int source, int tag, int messageSource, int messageTag) {
    return (source == Oob.ANY_SOURCE || source == messageSource)
        && (tag == messageTag || (tag == Oob.ANY_TAG && messageTag >= 0));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 40, 900})
  void agreesWithAScanInOrder(int tags) {
    SplittableRandom random = new SplittableRandom(tags);
    Matchers matchers = new Matchers();
    Matcher matcher = matchers.of(0);
    Group world = Group.world(matcher, 3);
    List<Op> receives = new ArrayList<>();
    List<Arrival> arrivals = new ArrayList<>();
    for (int step = 0; step < 10_000; step++) {
      int source = random.nextInt(3);
      int tag = random.nextInt(10) == 0 ? -2 : random.nextInt(tags);
      if (random.nextBoolean()) {
        Op expected =
            receives.stream()
                .filter(r -> fits(r.rank, r.tag, source, tag))
                .findFirst()
                .orElse(null);
        assertThat(matcher.findReceive(source, tag)).isSameAs(expected);
        if (receives.remove(expected)) {
          matcher.withdraw(expected);
        } else {
          arrivals.add(matchers.newArrival(source, 0, tag, step, 0));
          matcher.hold(arrivals.getLast());
        }
      } else {
        Op receive =
            new Op()
                .beginReceive(
                    world,
                    MemorySegment.NULL,
                    random.nextInt(8) == 0 ? Oob.ANY_SOURCE : source,
                    random.nextInt(8) == 0 ? Oob.ANY_TAG : tag);
        receive.number = step;
        Arrival expected =
            arrivals.stream()
                .filter(a -> fits(receive.rank, receive.tag, a.source, a.tag))
                .findFirst()
                .orElse(null);
        assertThat(matcher.findArrival(receive.rank, receive.tag)).isSameAs(expected);
        if (arrivals.remove(expected)) {
          matcher.release(expected);
          matchers.recycle(expected);
        } else {
          receives.add(receive);
          matcher.post(receive);
        }
      }
    }
    assertThat(matcher.receives()).containsExactlyInAnyOrderElementsOf(receives);
  }
}

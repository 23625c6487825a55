package io.mca4j.mpi.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DatatypeTest {
  private static final int ELEMENTS = 4000;
  private static final int MIDDLE = ELEMENTS / 2;

  /** A type beside its type map, spelled out as the standard defines it, in elements. */
  private record Model(MpiType type, List<Integer> places, int lb, int ub) {
    Model blocks(MpiType made, int[] lengths, int[] starts) {
      List<Integer> all = new ArrayList<>();
      int low = Integer.MAX_VALUE;
      int high = Integer.MIN_VALUE;
      for (int block = 0; block < lengths.length; block++) {
        for (int item = 0; item < lengths[block]; item++) {
          int at = (starts[block] + item) * (ub - lb);
          places.forEach(place -> all.add(at + place));
          low = Math.min(low, at + lb);
          high = Math.max(high, at + ub);
        }
      }
      return new Model(made, all, low, high);
    }
  }

  private static Model random(Random random, MpiType basic, int depth) {
    if (depth == 0) {
      return new Model(basic, List.of(0), 0, 1);
    }
    Model old = random(random, basic, depth - 1);
    int count = 1 + random.nextInt(3);
    int length = 1 + random.nextInt(2);
    int stride = random.nextInt(-3, 4);
    int[] lengths = random.ints(count, 1, 3).toArray();
    int[] starts = random.ints(count, -3, 4).toArray();
    long unit = basic.size();
    return switch (random.nextInt(4)) {
      case 0 -> old.blocks(MpiType.contiguous(count, old.type), new int[] {count}, new int[1]);
      case 1 ->
          old.blocks(
              MpiType.vector(count, length, stride, old.type),
              IntStream.range(0, count).map(_ -> length).toArray(),
              IntStream.range(0, count).map(i -> i * stride).toArray());
      case 2 -> old.blocks(MpiType.indexed(lengths, starts, old.type), lengths, starts);
      default ->
          new Model(
              old.type.resized(stride * unit, count * unit), old.places, stride, stride + count);
    };
  }

  @Test
  void packingAndUnpackingFollowTheTypeMapInEveryKindOfBuffer() {
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed);
      int[] ints = new int[ELEMENTS];
      long[] longs = new long[ELEMENTS];
      float[] floats = new float[ELEMENTS];
      double[] doubles = new double[ELEMENTS];
      short[] shorts = new short[ELEMENTS];
      switch (seed % 6) {
        case 0 -> check(seed, random, MpiType.INT, ints, MemorySegment.ofArray(ints));
        case 1 -> check(seed, random, MpiType.LONG, longs, MemorySegment.ofArray(longs));
        case 2 -> check(seed, random, MpiType.FLOAT, floats, MemorySegment.ofArray(floats));
        case 3 -> check(seed, random, MpiType.DOUBLE, doubles, MemorySegment.ofArray(doubles));
        case 4 -> check(seed, random, MpiType.SHORT, shorts, MemorySegment.ofArray(shorts));
        default -> {
          MemorySegment memory = Arena.ofAuto().allocate(ELEMENTS * 8L);
          check(seed, random, MpiType.LONG, memory.asByteBuffer().asLongBuffer(), memory);
        }
      }
    }
  }

  private static void check(
      int seed, Random random, MpiType basic, Object buffer, MemorySegment memory) {
    Model item = random(random, basic, 1 + random.nextInt(3));
    int unit = (int) basic.size();
    item.type.commit();
    assertThat(item.type.lb()).as("seed %d", seed).isEqualTo((long) item.lb * unit);
    assertThat(item.type.extent()).as("seed %d", seed).isEqualTo((long) (item.ub - item.lb) * unit);
    assertThat(item.type.trueLb()).isEqualTo((long) Collections.min(item.places) * unit);
    int count = 1 + random.nextInt(3);
    List<Integer> places = item.blocks(item.type, new int[] {count}, new int[1]).places;
    byte[] before = new byte[(int) memory.byteSize()];
    random.nextBytes(before);
    memory.copyFrom(MemorySegment.ofArray(before));
    byte[] packed = new byte[places.size() * unit];
    byte[] after = new byte[before.length];
    int arrived = random.nextInt(places.size() + 1);
    for (int i = 0; i < places.size(); i++) {
      int at = (MIDDLE + places.get(i)) * unit;
      System.arraycopy(before, at, packed, i * unit, unit);
      System.arraycopy(before, at, after, at, i < arrived ? unit : 0);
    }

    MpiBuffer described = MpiBuffer.of(buffer, MIDDLE, count, item.type, "buf");
    assertThat(described.packed().toArray(JAVA_BYTE)).as("seed %d", seed).isEqualTo(packed);
    memory.fill((byte) 0);
    described.unpack(MemorySegment.ofArray(packed).asSlice(0, (long) arrived * unit));
    assertThat(memory.mismatch(MemorySegment.ofArray(after))).as("seed %d", seed).isEqualTo(-1);
    assertThat(item.type.elements((long) arrived * unit)).isEqualTo(arrived);
  }

  @Test
  void aStructIsPaddedAsInCUnlessItsEndIsMarked() {
    int[] ones = {1, 1};
    MpiType padded =
        MpiType.struct(ones, new long[] {0, 8}, new MpiType[] {MpiType.DOUBLE, MpiType.BYTE});
    assertThat(List.of(padded.size(), padded.extent())).containsExactly(9L, 16L);
    assertThat(padded.elements(17)).isEqualTo(3);
    assertThat(padded.elements(10)).isEqualTo(Mpi.UNDEFINED);
    assertThat(padded.bytesOfElements(3)).isEqualTo(17);
    MpiType marked =
        MpiType.struct(ones, new long[] {0, 4}, new MpiType[] {MpiType.DOUBLE, MpiType.UB});
    assertThat(MpiType.contiguous(3, marked).extent()).isEqualTo(12);
  }

  @Test
  void aHugeTypeCostsNothingToMakeAndOneBeyondALongIsRefused() {
    MpiType huge = MpiType.vector(1 << 30, 1, 2, MpiType.DOUBLE_INT);
    assertThat(MpiType.contiguous(1 << 20, huge).size()).isEqualTo(12L << 50);
    assertThatThrownBy(() -> MpiType.contiguous(1 << 30, huge)).hasMessageContaining("ERR_COUNT");
  }

  @Test
  void aDescriptionIsReusedButKeepsNoArrayAlive() {
    WeakReference<int[]> array = describedTwice();
    await()
        .until(
            () -> {
              System.gc();
              return array.refersTo(null);
            });
  }

  private static WeakReference<int[]> describedTwice() {
    int[] array = new int[4];
    // A collection between the calls empties the table, so one more description is allowed.
    assertThat(
            IntStream.range(0, 9)
                .mapToObj(_ -> MpiBuffer.of(array, 1, 2, MpiType.INT, "buf"))
                .distinct())
        .hasSizeLessThan(3);
    assertThatThrownBy(() -> MpiBuffer.of(array, 3, 2, MpiType.INT, "buf"))
        .hasMessageContaining("needs elements 3 to 4 of buf, which has 4");
    return new WeakReference<>(array);
  }
}

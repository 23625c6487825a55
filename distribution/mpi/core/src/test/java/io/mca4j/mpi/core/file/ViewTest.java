package io.mca4j.mpi.core.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.mca4j.mpi.core.MpiType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

final class ViewTest {
  @Test
  void agreesWithAListOfEveryByteThatIsSeen() throws IOException {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int[] lengths = random.ints(1 + random.nextInt(5), 1, 4).toArray();
      int[] starts = new int[lengths.length];
      int extent = 0;
      for (int i = 0; i < starts.length; i++) {
        starts[i] = extent + random.nextInt(3);
        extent = starts[i] + lengths[i];
      }
      extent += random.nextInt(2);
      long displacement = random.nextInt(9);
      List<Long> seen = new ArrayList<>();
      for (int tile = 0; tile < 40; tile++) {
        for (int i = 0; i < starts.length; i++) {
          long first = displacement + 2L * (tile * extent + starts[i]);
          LongStream.range(first, first + 2L * lengths[i]).forEach(seen::add);
        }
      }
      MpiType filetype = MpiType.indexed(lengths, starts, MpiType.SHORT).resized(0, 2L * extent);
      filetype.commit();
      View view = new View(displacement, MpiType.SHORT, filetype, "native");

      int position = 2 * random.nextInt(10);
      int bytes = 2 * random.nextInt(20);
      List<Long> visited = new ArrayList<>();
      view.forEachRun(
          position,
          bytes,
          (at, length) -> visited.addAll(LongStream.range(at, at + length).boxed().toList()));
      assertThat(visited).as("seed %d", seed).isEqualTo(seen.subList(position, position + bytes));
      long size = random.nextInt(60);
      assertThat(view.end(size))
          .as("seed %d", seed)
          .isEqualTo(Math.ceilDiv(seen.stream().filter(at -> at < size).count(), 2));
    }
  }
}

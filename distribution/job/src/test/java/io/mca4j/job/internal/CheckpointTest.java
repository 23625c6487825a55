package io.mca4j.job.internal;

import static io.mca4j.job.internal.Ranks.run;
import static java.lang.foreign.MemorySegment.ofArray;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.job.Communicator;
import io.mca4j.job.Job;
import io.mca4j.job.Reduction;
import io.mca4j.vprotocol.Checkpoints;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What the job puts into a checkpoint beside the program's bytes. */
final class CheckpointTest {
  private final ByteArrayOutputStream stored = new ByteArrayOutputStream();

  /** Returns a log of this version whose one checkpoint is {@link #stored}. */
  @SuppressWarnings("unchecked")
  private Checkpoints log(int version) {
    return (Checkpoints)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Checkpoints.class},
            (_, method, arguments) -> {
              if (method.getName().equals("restore")) {
                ((Consumer<MemorySegment>) arguments[0]).accept(ofArray(stored.toByteArray()));
              } else if (method.getName().equals("save")) {
                ((List<MemorySegment>) arguments[0])
                    .forEach(part -> stored.writeBytes(part.toArray(JAVA_BYTE)));
              }
              return method.getName().equals("logVersion") ? version : true;
            });
  }

  /** The file checkpoint-1 was written by these calls. */
  private static void save(Job job) {
    job.duplicate().close();
    Communicator copy = job.duplicate();
    copy.barrier();
    job.self().barrier();
    job.checkpoint(ofArray(new int[] {copy.id(), job.connect(0).id()}));
  }

  private static void restore(Job job) {
    int[] ids = new int[2];
    assertThat(job.restore(ofArray(ids))).isTrue();
    assertThat(job.communicator(ids[0]).allReduce(7, Reduction.SUM)).isEqualTo(7);
    assertThat(job.intercommunicator(ids[1]).remoteSize()).isEqualTo(1);
    assertThatThrownBy(() -> job.communicator(ids[0] - 1)).hasMessageContaining("bad id");
    assertThat(job.self().duplicate().id()).isEqualTo(ids[1] + 1);
  }

  @Test
  void openCommunicatorsComeBack() throws Exception {
    run(1, log(2), CheckpointTest::save);
    run(1, log(2), CheckpointTest::restore);
  }

  @Test
  void readsVersion1AndRefusesAnUnknownOne() throws Exception {
    byte[] fixture;
    try (InputStream in = getClass().getResourceAsStream("checkpoint-1")) {
      fixture = in.readAllBytes();
    }
    stored.writeBytes(fixture);
    run(1, log(2), CheckpointTest::restore);
    fixture[4] = 9;
    stored.reset();
    stored.writeBytes(fixture);
    assertThatThrownBy(() -> run(1, log(2), CheckpointTest::restore))
        .hasMessageContaining("has version 9");
  }

  @Test
  void aLogOfFormat1HoldsOnlyTheProgramsBytes() throws Exception {
    run(
        1,
        log(1),
        job -> {
          assertThatThrownBy(job::duplicate).hasMessageContaining("format 1");
          job.checkpoint(ofArray(new byte[] {4, 2}));
        });
    assertThat(stored.toByteArray()).containsExactly(4, 2);
  }

  @Test
  void restoreComesBeforeAnyNewCommunicator() throws Exception {
    run(
        1,
        log(2),
        job -> {
          job.duplicate();
          assertThatThrownBy(job::restore).hasMessageContaining("before any communicator");
        });
  }
}

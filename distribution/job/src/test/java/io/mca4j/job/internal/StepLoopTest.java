package io.mca4j.job.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.framework.McaException;
import io.mca4j.job.Application;
import io.mca4j.job.Job;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The stored form of an application's state. */
final class StepLoopTest {
  private static final long ID = 42;

  private final List<String> calls = new ArrayList<>();
  private final ByteArrayOutputStream stored = new ByteArrayOutputStream();

  private final Application application =
      new Application() {
        @Override
        public boolean step() {
          calls.add("step");
          return false;
        }

        @Override
        public byte[] save() {
          return "step 7".getBytes(US_ASCII);
        }

        @Override
        public void resume(byte[] state) {
          calls.add("resume " + new String(state, US_ASCII));
        }
      };

  @Test
  void writesFormat1() throws Exception {
    run(Optional.empty());
    assertThat(stored.toByteArray()).isEqualTo(fixture());
  }

  @Test
  void resumesFromFormat1WithNoChangeOfVersion() throws Exception {
    run(Optional.of(fixture()));
    assertThat(calls).containsExactly("resume step 7", "step");
    assertThat(stored.size()).isZero();
  }

  @Test
  void aRankThatHadFinishedTakesNoStep() throws Exception {
    byte[] finished = fixture();
    finished[1] = 1;
    run(Optional.of(finished));
    assertThat(calls).isEmpty();
  }

  @Test
  void refusesAnotherFormat() throws Exception {
    byte[] later = fixture();
    later[0] = 2;
    assertThatThrownBy(() -> run(Optional.of(later)))
        .isInstanceOf(McaException.class)
        .hasMessageContaining("format 1");
    assertThat(calls).isEmpty();
  }

  private static byte[] fixture() throws IOException {
    try (InputStream in = StepLoopTest.class.getResourceAsStream("application-checkpoint-1")) {
      return in.readAllBytes();
    }
  }

  /** Runs a logged job of one rank, where an all-reduce changes nothing. */
  private void run(Optional<byte[]> checkpoint) throws Exception {
    Job job =
        (Job)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Job.class},
                (_, method, arguments) ->
                    switch (method.getName()) {
                      case "logged" -> true;
                      case "restoreBytes" -> checkpoint.map(MemorySegment::ofArray);
                      case "allReduce" -> null;
                      case "checkpoint" -> {
                        for (MemorySegment part : (MemorySegment[]) arguments[0]) {
                          stored.writeBytes(part.toArray(JAVA_BYTE));
                        }
                        yield null;
                      }
                      default -> throw new AssertionError(method);
                    });
    Versions versions = new Versions();
    versions.add(new Versions.Version(ID, 0, "example 1.0.0", application));
    new StepLoop(job, outcome -> outcome, versions, calls::add).run();
  }
}

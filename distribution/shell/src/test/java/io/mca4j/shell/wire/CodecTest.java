package io.mca4j.shell.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CodecTest {
  private static final Request REQUEST =
      new Request(Request.Kind.COMPLETE, "", "/caf\u00e9", "a\nb", List.of(0, 7));

  @Test
  void everyKindOfValueComesBack() throws IOException {
    List<Object> values =
        Arrays.asList(null, true, false, -1, Long.MIN_VALUE, Map.of("k", List.of()), REQUEST);
    assertThat(read(Codec.encode(values), Object.class)).isEqualTo(values);
    assertThat(read(Codec.encode(new byte[] {1, -1}), byte[].class)).containsExactly(1, -1);
  }

  @Test
  void aLongFrameOrAnotherTypeIsRefused() {
    assertThatThrownBy(() -> read(Codec.encode("x".repeat(1000)), String.class))
        .hasMessageContaining("limit of 1000");
    assertThatThrownBy(() -> read(Codec.encode(REQUEST), Reply.class))
        .hasMessageContaining("no Reply");
  }

  @Test
  void damageGivesOnlyAnIoException() {
    var random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 2000; i++) {
      byte[] frame = Codec.encode(REQUEST);
      frame[random.nextInt(frame.length)] = (byte) random.nextInt();
      try {
        read(frame, Request.class);
      } catch (IOException _) {
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(1000);
  }

  private static <T> T read(byte[] frame, Class<T> type) throws IOException {
    return Codec.read(new ByteArrayInputStream(frame), type, 1000);
  }
}

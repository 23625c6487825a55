package io.mca4j.oob.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.mca4j.oob.transport.FrameSink;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Random and truncated input. The pom caps this JVM's heap, and native buffers are counted here.
 */
class DecoderTest {
  private static final long SEED = Long.getLong("seed", 20_260_101);
  private static final Contact CONTACT =
      new Contact(
          9, "node1", false, List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), 1)));

  private final Random random = new Random(SEED);
  private final TcpCounters counters = new TcpCounters();

  @Test
  void theHeapIsCapped() {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThan(100 << 20);
  }

  @Test
  void aTruncatedStreamGivesExactlyItsWholeFrames() throws IOException {
    for (int round = 0; round < 300; round++) {
      List<Integer> ends = new ArrayList<>();
      byte[] stream = stream(ends);
      int cut = random.nextInt(stream.length + 1);
      assertThat(decode(Arrays.copyOf(stream, cut)))
          .as("seed %d, round %d", SEED, round)
          .isEqualTo(ends.stream().filter(end -> end <= cut).count());
    }
  }

  @Test
  void aDamagedStreamIsDecodedOrRefusedInBoundedMemory() throws IOException {
    int refused = 0;
    for (int round = 0; round < 600; round++) {
      List<Integer> ends = new ArrayList<>();
      byte[] stream = stream(ends);
      if (round % 4 == 0) {
        random.nextBytes(stream);
      } else {
        stream[ends.get(random.nextInt(ends.size() - 1)) + random.nextInt(Integer.BYTES)] ^=
            (byte) (1 << random.nextInt(Byte.SIZE));
      }
      try {
        decode(stream);
      } catch (ProtocolException malformed) {
        refused++;
      }
    }
    assertThat(refused).as("seed %d", SEED).isBetween(150, 599);
  }

  @Test
  void anyDamageToAHandshakeIsRefused() throws ProtocolException {
    shakeHands(-1);
    for (int round = 0; round < 2000; round++) {
      int damaged = round % 4;
      assertThatThrownBy(() -> shakeHands(damaged), "seed %d, round %d", SEED, round)
          .isInstanceOf(ProtocolException.class);
    }
  }

  @Test
  void aRecordedRequestIsOfNoUseAgain() throws ProtocolException {
    Handshake dialer = new Handshake(Defaults.identity(0));
    ByteBuffer hello = dialer.hello();
    dialer.checkChallenge(
        new Handshake(Defaults.identity(1)).challenge(hello, CONTACT), 1, CONTACT);
    ByteBuffer request =
        dialer.request(new Handshake.Request(Handshake.Purpose.OPEN, 0, 1, 1, 0, 0, CONTACT));
    Handshake later = new Handshake(Defaults.identity(1));
    later.challenge(hello, CONTACT);
    assertThatThrownBy(() -> later.readRequest(request)).isInstanceOf(ProtocolException.class);
  }

  @Test
  void aDamagedContactIsParsedOrRefused() {
    int refused = 0;
    for (int round = 0; round < 5000; round++) {
      StringBuilder text = new StringBuilder(CONTACT.uri() + "&also=[::1]:2");
      text.setCharAt(random.nextInt(text.length()), (char) random.nextInt(' ', 127));
      try {
        assertThat(
                Contact.parse(
                        URI.create(
                            text.substring(0, text.length() - random.nextInt(round % 30 + 1))))
                    .addresses())
            .isNotEmpty();
      } catch (IllegalArgumentException malformed) {
        refused++;
      }
    }
    assertThat(refused).as("seed %d", SEED).isBetween(1, 4999);
  }

  private void shakeHands(int damaged) throws ProtocolException {
    Handshake dialer = new Handshake(Defaults.identity(0));
    Handshake listener = new Handshake(Defaults.identity(1));
    ByteBuffer challenge = listener.challenge(arrive(dialer.hello(), damaged == 0), CONTACT);
    dialer.checkChallenge(arrive(challenge, damaged == 1), 1, CONTACT);
    listener.readRequest(
        arrive(
            dialer.request(new Handshake.Request(Handshake.Purpose.RESUME, 0, 1, 2, 3, 4, CONTACT)),
            damaged == 2));
    dialer.readReply(arrive(listener.reply(new Handshake.Reply(true, 5, 6)), damaged == 3));
  }

  /** Flips a bit, or cuts the message short and lets noise follow. */
  private ByteBuffer arrive(ByteBuffer message, boolean damage) {
    byte[] bytes = new byte[message.remaining()];
    message.get(bytes);
    if (damage) {
      int at = random.nextInt(bytes.length);
      bytes[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
      for (int i = random.nextBoolean() ? at + 1 : bytes.length; i < bytes.length; i++) {
        bytes[i] = (byte) random.nextInt();
      }
    }
    return ByteBuffer.wrap(bytes).position(bytes.length);
  }

  private byte[] stream(List<Integer> ends) {
    int[] lengths =
        IntStream.range(0, 8)
            .map(_ -> random.nextInt(random.nextBoolean() ? 50 : 40_000))
            .toArray();
    byte[] stream =
        new byte[Arrays.stream(lengths).sum() + lengths.length * FrameLayout.HEADER_BYTES];
    random.nextBytes(stream);
    int at = 0;
    for (int length : lengths) {
      FrameLayout.putHeader(MemorySegment.ofArray(stream), at, length, 0, 0, 0);
      at += FrameLayout.HEADER_BYTES + length;
      ends.add(at);
    }
    return stream;
  }

  /** Feeds the bytes in random pieces, and returns how many frames came out. */
  private long decode(byte[] stream) throws IOException {
    ByteBuffer source = ByteBuffer.wrap(stream);
    ByteStream connection =
        new ByteStream(null) {
          @Override
          int read(ByteBuffer into) {
            assertThat(into.hasRemaining()).isTrue();
            int count =
                Math.min(
                    Math.min(into.remaining(), source.remaining()),
                    1 + random.nextInt(random.nextBoolean() ? 30 : 30_000));
            into.put(stream, source.position(), count);
            source.position(source.position() + count);
            return count;
          }
        };
    try (Arena targets = Arena.ofConfined()) {
      Counting sink = new Counting(targets);
      FrameDecoder decoder = new FrameDecoder(sink, sink, counters);
      try {
        while (source.hasRemaining()) {
          decoder.read(connection);
          assertThat(counters.bufferBytes)
              .isLessThanOrEqualTo(FrameLayout.HEADER_BYTES + FrameLayout.MAX_PAYLOAD_BYTES);
        }
      } finally {
        decoder.free();
      }
      return sink.frames;
    }
  }

  private final class Counting implements FrameSink, FrameDecoder.Control {
    private final Arena targets;
    long frames;

    Counting(Arena targets) {
      this.targets = targets;
    }

    @Override
    public void onFrame(long word0, long word1, MemorySegment payload, long offset, int length) {
      Objects.checkFromIndexSize(offset, length, payload.byteSize());
      frames++;
    }

    @Override
    public MemorySegment target(long word0, long word1, int length) {
      return switch (random.nextInt(3)) {
        case 0 -> targets.allocate(length);
        case 1 -> MemorySegment.ofArray(new byte[length]);
        default -> null;
      };
    }

    @Override
    public void onFilled(long word0, long word1, int length) {
      frames++;
    }

    @Override
    public boolean onAck(int lowHalf) {
      return true;
    }

    @Override
    public void onGoodbye() {}
  }
}

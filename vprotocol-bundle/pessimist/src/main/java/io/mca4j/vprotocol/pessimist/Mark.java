package io.mca4j.vprotocol.pessimist;

import io.mca4j.oob.intercept.Positions;
import io.mca4j.wireup.Supervisor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a checkpoint holds beside the application's bytes. It is stored as little-endian longs in
 * the order of these fields, each list after its length.
 *
 * @param choices how far the choices had come
 * @param matchRecord no earlier record of the matches concerns a later receive
 * @param lines the output so far
 * @param positions the messages sent and delivered, and the clock
 */
record Mark(
    Choices.Position choices, long matchRecord, Supervisor.Lines lines, Positions positions) {
  static final Mark START =
      new Mark(new Choices.Position(0, 0), 0, new Supervisor.Lines(0, 0), Positions.START);

  byte[] encode() {
    int words = 8;
    for (Positions.Channel channel : positions.channels()) {
      words += 4 + channel.undelivered().size();
    }
    byte[] bytes = new byte[words * Long.BYTES];
    LongBuffer out = words(bytes);
    out.put(choices.number())
        .put(choices.record())
        .put(matchRecord)
        .put(lines.out())
        .put(lines.err())
        .put(positions.receives())
        .put(positions.channels().size());
    for (Positions.Channel channel : positions.channels()) {
      out.put(channel.rank())
          .put(channel.sent())
          .put(channel.arrived())
          .put(channel.undelivered().size());
      channel.undelivered().forEach(out::put);
    }
    out.put(positions.clock());
    return bytes;
  }

  static Mark decode(LongBuffer in) {
    Choices.Position choices = new Choices.Position(in.get(), in.get());
    long matchRecord = in.get();
    Supervisor.Lines lines = new Supervisor.Lines(in.get(), in.get());
    long receives = in.get();
    List<Positions.Channel> channels = new ArrayList<>();
    for (long count = in.get(); count > 0; count--) {
      int rank = (int) in.get();
      long sent = in.get();
      long arrived = in.get();
      List<Long> undelivered = new ArrayList<>();
      for (long left = in.get(); left > 0; left--) {
        undelivered.add(in.get());
      }
      channels.add(new Positions.Channel(rank, sent, arrived, undelivered));
    }
    // Release 1.0 stored no clock.
    long clock = in.hasRemaining() ? in.get() : 0;
    return new Mark(choices, matchRecord, lines, new Positions(receives, channels, clock));
  }

  static LongBuffer words(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
  }
}

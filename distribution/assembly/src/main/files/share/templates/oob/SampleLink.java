package example.sample;

import io.mca4j.oob.transport.FrameSink;
import io.mca4j.oob.transport.Link;
import io.mca4j.oob.transport.LinkEvents;
import io.mca4j.wireup.Identity;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;

/**
 * One connection. The first frame each way is a greeting, with the rank and the job's id.
 *
 * <pre>
 * 0 word0 | 8 word1 | 16 length (int) | 20 payload
 * </pre>
 */
final class SampleLink implements Link {
  private static final int HEADER_BYTES = 20;
  private static final int PAYLOAD_BYTES = 32 << 10;

  private final ByteBuffer in = ByteBuffer.allocateDirect(HEADER_BYTES + PAYLOAD_BYTES);
  private final ByteBuffer out = ByteBuffer.allocateDirect(HEADER_BYTES + PAYLOAD_BYTES);
  private final MemorySegment inBytes = MemorySegment.ofBuffer(in);
  private final MemorySegment outBytes = MemorySegment.ofBuffer(out);
  private final SocketChannel channel;
  private final SelectionKey key;
  private final MemorySegment jobId;
  private final boolean outgoing;

  /** Null until the peer has greeted. */
  private FrameSink sink;

  SampleLink(SocketChannel channel, Selector selector, Identity self, boolean outgoing)
      throws IOException {
    this.channel = channel;
    this.outgoing = outgoing;
    key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    jobId = MemorySegment.ofArray(self.jobId().getBytes(StandardCharsets.UTF_8));
    trySend(self.rank(), 0, jobId, 0, (int) jobId.byteSize(), false);
  }

  @Override
  public int maxPayloadBytes() {
    return PAYLOAD_BYTES;
  }

  @Override
  public boolean trySend(
      long word0, long word1, MemorySegment payload, long offset, int length, boolean more) {
    if (isClosed() || out.remaining() < HEADER_BYTES + length) {
      return false;
    }
    out.putLong(word0).putLong(word1).putInt(length);
    MemorySegment.copy(payload, offset, outBytes, out.position(), length);
    out.position(out.position() + length);
    flush();
    return true;
  }

  /** Writes what the socket takes, and keeps the rest for a later poll. */
  private int flush() {
    try {
      return out.flip().hasRemaining() ? channel.write(out) : 0;
    } catch (IOException e) {
      return 0; // The next reads deliver what the peer sent before it went, and then fail.
    } finally {
      out.compact();
    }
  }

  int poll(LinkEvents events) {
    if (isClosed()) {
      return 0;
    }
    int written = flush();
    try {
      int read = channel.read(in);
      if (read < 0) {
        throw new IOException("the peer closed the link");
      }
      for (in.flip(); !isClosed() && hasFrame(); ) {
        deliver(events);
      }
      in.compact();
      return written + read > 0 ? 1 : 0;
    } catch (IOException e) {
      if (outgoing || sink != null) {
        events.onFailure(this, e.getMessage());
      }
      close();
      return 1;
    }
  }

  private boolean hasFrame() throws IOException {
    int length = in.remaining() < HEADER_BYTES ? 0 : in.getInt(in.position() + 16);
    if (length < 0 || length > PAYLOAD_BYTES) {
      throw new IOException("the peer sent a frame of " + length + " bytes");
    }
    return in.remaining() >= HEADER_BYTES + length;
  }

  private void deliver(LinkEvents events) throws IOException {
    long word0 = in.getLong();
    long word1 = in.getLong();
    int length = in.getInt();
    int offset = in.position();
    in.position(offset + length);
    if (sink != null) {
      sink.onFrame(word0, word1, inBytes, offset, length);
    } else if (inBytes.asSlice(offset, length).mismatch(jobId) < 0) {
      sink = events.onOpen(this, (int) word0);
    } else {
      throw new IOException("the peer is of another job");
    }
  }

  /** Has an await also return when bytes that are held back can leave. */
  void arm() {
    int wanted = SelectionKey.OP_READ | (out.position() > 0 ? SelectionKey.OP_WRITE : 0);
    if (!isClosed() && key.interestOps() != wanted) {
      key.interestOps(wanted).selector().wakeup();
    }
  }

  boolean isClosed() {
    return !channel.isOpen();
  }

  @Override
  public void close() {
    try (channel) {
      flush();
      // A registered channel keeps its descriptor until the next select, and the peer must not wait
      // for that.
      channel.shutdownOutput().shutdownInput();
    } catch (IOException e) {
      // It was closed already.
    }
  }
}

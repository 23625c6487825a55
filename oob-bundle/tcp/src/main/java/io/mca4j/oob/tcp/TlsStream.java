package io.mca4j.oob.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/**
 * A stream through TLS. Reads and writes drive the TLS handshake, and move no bytes until it is
 * over.
 */
final class TlsStream extends ByteStream {
  /** How many records share one system call. */
  private static final int RECORDS = 4;

  private final SSLEngine engine;
  private final int recordBytes;
  private final ByteBuffer nothing = ByteBuffer.allocate(0);

  // Between calls, each of these holds its bytes from position to limit.
  private final ByteBuffer sealedIn;
  private final ByteBuffer plainIn;
  private final ByteBuffer sealedOut;

  /** What is in {@code sealedIn} is less than a record. */
  private boolean starved = true;

  private TlsStream(SocketChannel channel, SSLEngine engine) {
    super(channel);
    this.engine = engine;
    recordBytes = engine.getSession().getPacketBufferSize();
    sealedIn = ByteBuffer.allocate(RECORDS * recordBytes).flip();
    sealedOut = ByteBuffer.allocate(RECORDS * recordBytes).flip();
    plainIn = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize()).flip();
  }

  static ByteStream over(SocketChannel channel, Handshake handshake, boolean client) {
    return new TlsStream(channel, TlsKeys.engine(handshake, client));
  }

  @Override
  int read(ByteBuffer into) throws IOException {
    int total = 0;
    while (into.hasRemaining()) {
      if (plainIn.hasRemaining()) {
        int count = Math.min(plainIn.remaining(), into.remaining());
        into.put(plainIn.slice(plainIn.position(), count));
        plainIn.position(plainIn.position() + count);
        total += count;
      } else if (!starved) {
        unwrap();
      } else if (total > 0) {
        // A read that fails now would hide the bytes that the caller already has.
        break;
      } else {
        int count = fill();
        if (count <= 0) {
          return count;
        }
      }
    }
    return total;
  }

  @Override
  int establish() throws IOException {
    int count = starved ? fill() : 1;
    while (!starved && !established()) {
      unwrap();
    }
    return count;
  }

  private int fill() throws IOException {
    try {
      int count = channel.read(sealedIn.compact());
      starved = count <= 0;
      return count;
    } finally {
      sealedIn.flip();
    }
  }

  private void unwrap() throws SSLException {
    SSLEngineResult result = engine.unwrap(sealedIn, plainIn.clear());
    plainIn.flip();
    starved =
        switch (result.getStatus()) {
          case OK -> !sealedIn.hasRemaining();
          case BUFFER_UNDERFLOW -> true;
          case BUFFER_OVERFLOW, CLOSED ->
              throw new SSLException("unexpected TLS record: " + result.getStatus());
        };
    if (result.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
      shakeHands();
      if (result.bytesConsumed() == 0 && engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
        throw new SSLException("the peer sends TLS handshake records without reading the answers");
      }
    }
  }

  /** Does whatever the engine needs that takes no input. */
  private void shakeHands() throws SSLException {
    while (true) {
      HandshakeStatus status = engine.getHandshakeStatus();
      if (status == HandshakeStatus.NEED_TASK) {
        engine.getDelegatedTask().run();
      } else if (status != HandshakeStatus.NEED_WRAP || !wrap(nothing, 0)) {
        return;
      }
    }
  }

  /** Seals one record, if that leaves room for {@code spareRecords} more. */
  private boolean wrap(ByteBuffer from, int spareRecords) throws SSLException {
    if (sealedOut.capacity() - sealedOut.remaining() < (1 + spareRecords) * recordBytes) {
      return false;
    }
    SSLEngineResult result = engine.wrap(from, sealedOut.compact());
    sealedOut.flip();
    if (result.getStatus() != SSLEngineResult.Status.OK) {
      throw new SSLException("TLS cannot send: " + result.getStatus());
    }
    return result.bytesProduced() > 0;
  }

  @Override
  int write(ByteBuffer from) throws IOException {
    // The socket is written only before bytes are taken, so that a failure leaves none uncounted.
    flush();
    int start = from.position();
    boolean sealed = established();
    while (sealed && from.hasRemaining()) {
      // Room is left for the engine's own records, such as a key update.
      sealed = wrap(from, 1);
    }
    return from.position() - start;
  }

  @Override
  int flush() throws IOException {
    shakeHands();
    return sealedOut.hasRemaining() ? channel.write(sealedOut) : 0;
  }

  @Override
  boolean holdsOutput() {
    return sealedOut.hasRemaining() || engine.getHandshakeStatus() == HandshakeStatus.NEED_WRAP;
  }

  @Override
  boolean holdsInput() {
    return plainIn.hasRemaining() || !starved;
  }

  @Override
  boolean established() {
    return engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING;
  }
}

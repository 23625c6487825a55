package io.mca4j.oob.tcp;

import io.mca4j.wireup.Identity;
import java.net.ProtocolException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The four messages that start a connection. Each has a fixed size, and is big-endian.
 *
 * <pre>
 * hello      dialer    magic 4, version 4, nonce 16
 * challenge  listener  magic 4, version 4, nonce 16, rank 4, module 8, tls 4, proof 32
 * request    dialer    purpose 4, rank 4, link 8, epoch 8, received 8, ackEvery 4, contact 700, proof 32
 * reply      listener  known 4, received 8, ackEvery 4, proof 32
 * </pre>
 *
 * A proof is HMAC-SHA256, keyed with the job's secret, of the job's id and all messages so far. So
 * it covers both nonces, and is of no use in another place, connection or job.
 */
@SuppressWarnings("ByteBufferBackingArray") // Every message is a whole heap buffer.
final class Handshake {
  static final int VERSION = 1;
  static final int HELLO_BYTES = 24;
  static final int CHALLENGE_BYTES = 72;
  static final int REQUEST_BYTES = 768;
  static final int REPLY_BYTES = 48;

  private static final int MAGIC = 0x4d434154; // "MCAT"
  private static final int NONCE_BYTES = 16;
  private static final int PROOF_BYTES = 32;
  private static final int CONTACT_BYTES = 700;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** Why the dialer calls. The order is part of the wire format. */
  enum Purpose {
    /** To make a link, or to finish making it if the reply was lost. */
    OPEN,
    /** To give a link a new connection. Only the end that opened it does so. */
    RESUME,
    /** To tell the end that opened a link that the connection of this epoch is broken. */
    REPORT_BREAK,
    /** To see whether the host still answers. */
    PROBE
  }

  /**
   * The dialer's message. The epoch counts a link's connections, so that a late one is told from
   * the latest.
   */
  record Request(
      Purpose purpose,
      int rank,
      long link,
      long epoch,
      long received,
      int ackEveryBytes,
      Contact contact) {}

  /** The listener's answer. */
  record Reply(boolean known, long received, int ackEveryBytes) {
    static final Reply UNKNOWN = new Reply(false, 0, 0);
  }

  private final Identity self;
  private final ByteBuffer transcript =
      ByteBuffer.allocate(HELLO_BYTES + CHALLENGE_BYTES + REQUEST_BYTES + REPLY_BYTES);

  Handshake(Identity self) {
    this.self = self;
  }

  static long newLinkId() {
    return RANDOM.nextLong();
  }

  ByteBuffer hello() {
    ByteBuffer hello = greeting(HELLO_BYTES);
    transcript.put(hello.array());
    return hello.flip();
  }

  /** Checks a hello and answers it. */
  ByteBuffer challenge(ByteBuffer hello, Contact own) throws ProtocolException {
    checkGreeting(hello);
    transcript.put(hello.array());
    return seal(
        greeting(CHALLENGE_BYTES).putInt(self.rank()).putLong(own.id()).putInt(own.tls() ? 1 : 0));
  }

  void checkChallenge(ByteBuffer challenge, int rank, Contact expected) throws ProtocolException {
    checkGreeting(challenge);
    unseal(challenge).position(HELLO_BYTES);
    int actual = challenge.getInt();
    if (actual != rank) {
      throw new ProtocolException("rank " + actual + " answers there");
    }
    if (challenge.getLong() != expected.id() || (challenge.getInt() == 1) != expected.tls()) {
      throw new ProtocolException("another tcp module of that rank answers there");
    }
  }

  @SuppressWarnings("EnumOrdinal") // The order of Purpose is declared to be the wire format.
  ByteBuffer request(Request request) {
    ByteBuffer message =
        ByteBuffer.allocate(REQUEST_BYTES)
            .putInt(request.purpose().ordinal())
            .putInt(request.rank());
    message
        .putLong(request.link())
        .putLong(request.epoch())
        .putLong(request.received())
        .putInt(request.ackEveryBytes());
    return seal(
        message.put(request.contact().uri().toString().getBytes(StandardCharsets.US_ASCII)));
  }

  Request readRequest(ByteBuffer message) throws ProtocolException {
    int purpose = unseal(message).getInt();
    int rank = message.getInt();
    long link = message.getLong();
    long epoch = message.getLong();
    long received = message.getLong();
    int ackEvery = message.getInt();
    if (purpose < 0
        || purpose >= Purpose.values().length
        || rank < 0
        || rank >= self.size()
        || received < 0
        || ackEvery < 0) {
      throw new ProtocolException("its request is malformed");
    }
    String contact =
        new String(message.array(), message.position(), CONTACT_BYTES, StandardCharsets.US_ASCII)
            .trim();
    try {
      return new Request(
          Purpose.values()[purpose],
          rank,
          link,
          epoch,
          received,
          ackEvery,
          Contact.parse(URI.create(contact)));
    } catch (IllegalArgumentException malformed) {
      throw new ProtocolException("its contact is malformed");
    }
  }

  ByteBuffer reply(Reply reply) {
    return seal(
        ByteBuffer.allocate(REPLY_BYTES)
            .putInt(reply.known() ? 1 : 0)
            .putLong(reply.received())
            .putInt(reply.ackEveryBytes()));
  }

  Reply readReply(ByteBuffer message) throws ProtocolException {
    Reply reply = new Reply(unseal(message).getInt() == 1, message.getLong(), message.getInt());
    if (reply.received() < 0 || reply.ackEveryBytes() < 0) {
      throw new ProtocolException("its reply is malformed");
    }
    return reply;
  }

  /** Returns a proof that ties further bytes, such as a TLS key, to this connection. */
  byte[] prove(byte[] further) {
    Mac mac = keyed(self.secret());
    mac.update((self.jobId() + "\n").getBytes(StandardCharsets.UTF_8));
    mac.update(transcript.array(), 0, transcript.position());
    return mac.doFinal(further);
  }

  /** The JDK's security providers take tens of milliseconds to load. */
  static void warmUp() {
    keyed(Long.toString(newLinkId())).doFinal();
  }

  private static Mac keyed(String secret) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), mac.getAlgorithm()));
      return mac;
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("Every JDK has HmacSHA256", missing);
    }
  }

  private ByteBuffer seal(ByteBuffer message) {
    int body = message.capacity() - PROOF_BYTES;
    transcript.put(message.array(), 0, body);
    return message.put(body, prove(new byte[0])).clear();
  }

  private ByteBuffer unseal(ByteBuffer message) throws ProtocolException {
    int body = message.capacity() - PROOF_BYTES;
    transcript.put(message.array(), 0, body);
    if (!MessageDigest.isEqual(
        prove(new byte[0]), Arrays.copyOfRange(message.array(), body, message.capacity()))) {
      throw new ProtocolException("it belongs to another job");
    }
    return message.clear();
  }

  private static ByteBuffer greeting(int bytes) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    return ByteBuffer.allocate(bytes).putInt(MAGIC).putInt(VERSION).put(nonce);
  }

  /**
   * Checks as much of a hello or a challenge as has arrived, so that a stranger is known by its
   * first bytes.
   */
  static void checkGreeting(ByteBuffer message) throws ProtocolException {
    if (message.position() >= Integer.BYTES && message.getInt(0) != MAGIC) {
      throw new ProtocolException("it is not mca4j");
    }
    if (message.position() >= 2 * Integer.BYTES && message.getInt(Integer.BYTES) != VERSION) {
      throw new ProtocolException(
          "it has wire version " + message.getInt(Integer.BYTES) + ", not " + VERSION);
    }
  }
}

package io.mca4j.wireup.direct;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import jdk.net.ExtendedSocketOptions;

/**
 * Messages between two ends that know one secret, which is never sent.
 *
 * <pre>
 * both:   "mca4jwd" | version (1) | nonce (32)
 * caller: HMAC(secret, "proof" | both nonces)
 * callee: 1 if that is right, else 0
 * both:   length (4) | message under AES-GCM, any number of times
 * </pre>
 *
 * Each direction has its own key, derived like the proof, and a message's number is its GCM nonce.
 * So a message that is changed, replayed, dropped or reflected fails. The callee shows nothing
 * derived from the secret to a caller that has not proved itself. Threads: one receives; any may
 * send or close.
 */
final class SecureChannel implements AutoCloseable {
  static final String MAC = "HmacSHA256";

  /** The other end has another secret, or is not this protocol. Trying again will not help. */
  static final class Mismatch extends IOException {
    Mismatch(String message) {
      super(message);
    }
  }

  private static final byte[] MAGIC = "mca4jwd\1".getBytes(StandardCharsets.US_ASCII);
  private static final int NONCE_BYTES = 32;
  private static final int TAG_BYTES = 16;
  private static final int MAX_MESSAGE_BYTES = 1 << 17;
  private static final int HANDSHAKE_MS = 10_000;

  private final Socket socket;
  private final DataInputStream in;
  private final SecretKey sendKey;
  private final SecretKey receiveKey;
  private long sent;
  private long received;

  /** Shakes hands. The caller closes the socket if this throws. */
  SecureChannel(Socket socket, SecretKey secret, boolean caller) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    // The kernel answers for a paused process, so only a silent host is given up, within 30 s.
    socket.setKeepAlive(true);
    socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 10);
    socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 5);
    socket.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 4);
    socket.setSoTimeout(HANDSHAKE_MS);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));

    byte[] own = new byte[NONCE_BYTES];
    new SecureRandom().nextBytes(own);
    socket
        .getOutputStream()
        .write(ByteBuffer.allocate(MAGIC.length + NONCE_BYTES).put(MAGIC).put(own).array());
    if (!Arrays.equals(read(MAGIC.length), MAGIC)) {
      throw new Mismatch("it is not wireup/direct, or is another release of it");
    }
    byte[] other = read(NONCE_BYTES);
    if (Arrays.equals(own, other)) {
      throw new ProtocolException("the socket connected to itself");
    }
    byte[] nonces =
        ByteBuffer.allocate(2 * NONCE_BYTES)
            .put(caller ? own : other)
            .put(caller ? other : own)
            .array();
    byte[] proof = derive(secret, "proof", nonces);
    boolean proved;
    if (caller) {
      socket.getOutputStream().write(proof);
      proved = in.readBoolean();
    } else {
      proved = MessageDigest.isEqual(read(proof.length), proof);
      socket.getOutputStream().write(proved ? 1 : 0);
    }
    if (!proved) {
      throw new Mismatch("it has another secret. Give every rank the same " + Settings.SECRET_FILE);
    }
    sendKey = new SecretKeySpec(derive(secret, caller ? "caller" : "callee", nonces), "AES");
    receiveKey = new SecretKeySpec(derive(secret, caller ? "callee" : "caller", nonces), "AES");
  }

  /** Returns a key for one purpose, from which the secret cannot be told. */
  static byte[] derive(SecretKey secret, String purpose, byte[] context) {
    try {
      Mac mac = Mac.getInstance(MAC);
      mac.init(secret);
      mac.update((purpose + "\n").getBytes(StandardCharsets.US_ASCII));
      return mac.doFinal(context);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + MAC, e);
    }
  }

  synchronized void send(Message message) throws IOException {
    byte[] sealed = crypt(Cipher.ENCRYPT_MODE, sendKey, sent++, message.encode());
    socket
        .getOutputStream()
        .write(
            ByteBuffer.allocate(Integer.BYTES + sealed.length)
                .putInt(sealed.length)
                .put(sealed)
                .array());
  }

  /** The first message is part of the handshake, and has its time limit. */
  Message receive() throws IOException {
    int length = in.readInt();
    if (length < TAG_BYTES || length > MAX_MESSAGE_BYTES) {
      throw new ProtocolException("it sent a message of " + length + " bytes");
    }
    Message message =
        Message.decode(crypt(Cipher.DECRYPT_MODE, receiveKey, received++, read(length)));
    socket.setSoTimeout(0);
    return message;
  }

  private byte[] read(int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  private static byte[] crypt(int mode, SecretKey key, long number, byte[] bytes)
      throws IOException {
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(
          mode,
          key,
          new GCMParameterSpec(
              TAG_BYTES * Byte.SIZE, ByteBuffer.allocate(12).putLong(number).array()));
      return cipher.doFinal(bytes);
    } catch (GeneralSecurityException e) {
      throw new IOException("a message is not authentic", e);
    }
  }

  @Override
  public void close() {
    close(socket);
  }

  static void close(Closeable socket) {
    try {
      socket.close();
    } catch (IOException _) {
      // The descriptor is gone all the same.
    }
  }
}

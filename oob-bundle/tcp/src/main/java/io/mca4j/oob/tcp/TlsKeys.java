package io.mca4j.oob.tcp;

import io.mca4j.framework.McaException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/**
 * Keys TLS from the job's secret. The JDK has no pre-shared keys, so each end makes a key and a
 * certificate for one connection. Its serial number is the handshake's proof of that key, and the
 * other end trusts nothing else.
 */
final class TlsKeys extends X509ExtendedKeyManager implements X509TrustManager {
  private static final String ALIAS = "mca4j";
  private static final String KEY_TYPE = "EdDSA";
  private static final String CURVE = "Ed25519";

  // DER tags, and the identifier of Ed25519 (1.3.101.112, RFC 8410).
  private static final int INTEGER = 0x02;
  private static final int BIT_STRING = 0x03;
  private static final int UTC_TIME = 0x17;
  private static final int GENERALIZED_TIME = 0x18;
  private static final int SEQUENCE = 0x30;
  private static final byte[] ALGORITHM = der(SEQUENCE, new byte[] {0x06, 3, 0x2b, 0x65, 0x70});

  private final Handshake handshake;
  private final boolean client;
  private final KeyPair keys;
  private final X509Certificate certificate;

  private TlsKeys(Handshake handshake, boolean client) throws GeneralSecurityException {
    this.handshake = handshake;
    this.client = client;
    keys = KeyPairGenerator.getInstance(CURVE).generateKeyPair();
    certificate = certify(keys, serial(handshake, keys.getPublic(), client));
  }

  static SSLEngine engine(Handshake handshake, boolean client) {
    try {
      TlsKeys keys = new TlsKeys(handshake, client);
      SSLContext context = SSLContext.getInstance("TLSv1.3");
      context.init(new KeyManager[] {keys}, new TrustManager[] {keys}, null);
      SSLEngine engine = context.createSSLEngine();
      engine.setEnabledProtocols(new String[] {"TLSv1.3"});
      engine.setUseClientMode(client);
      engine.setNeedClientAuth(true);
      engine.beginHandshake();
      return engine;
    } catch (GeneralSecurityException | IOException missing) {
      throw new McaException(
          TcpSettings.TLS
              + " needs TLS 1.3 with Ed25519, which this JDK does not allow: "
              + missing.getMessage(),
          missing);
    }
  }

  private static BigInteger serial(Handshake handshake, PublicKey key, boolean ofClient) {
    return new BigInteger(
        1,
        handshake.prove(der(SEQUENCE, new byte[] {(byte) (ofClient ? 1 : 0)}, key.getEncoded())));
  }

  /** Makes a version 1 certificate (RFC 5280) that never expires. The JDK can only read them. */
  private static X509Certificate certify(KeyPair keys, BigInteger serial)
      throws GeneralSecurityException {
    byte[] name = new X500Principal("CN=" + ALIAS).getEncoded();
    byte[] validity =
        der(
            SEQUENCE,
            der(UTC_TIME, "700101000000Z".getBytes(StandardCharsets.US_ASCII)),
            der(GENERALIZED_TIME, "99991231235959Z".getBytes(StandardCharsets.US_ASCII)));
    byte[] body =
        der(
            SEQUENCE,
            der(INTEGER, serial.toByteArray()),
            ALGORITHM,
            name,
            validity,
            name,
            keys.getPublic().getEncoded());
    Signature signer = Signature.getInstance(CURVE);
    signer.initSign(keys.getPrivate());
    signer.update(body);
    byte[] signed = der(SEQUENCE, body, ALGORITHM, der(BIT_STRING, new byte[1], signer.sign()));
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(signed));
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (length > 0xff) {
      out.write(0x82);
      out.write(length >> Byte.SIZE);
    } else if (length > 0x7f) {
      out.write(0x81);
    }
    out.write(length);
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }

  private void check(X509Certificate[] chain) throws CertificateException {
    if (!MessageDigest.isEqual(
        chain[0].getSerialNumber().toByteArray(),
        serial(handshake, chain[0].getPublicKey(), !client).toByteArray())) {
      throw new CertificateException("the job's secret does not vouch for the peer's key");
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    check(chain);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    check(chain);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }

  @Override
  public @Nullable String chooseEngineClientAlias(
      String[] types, Principal @Nullable [] issuers, @Nullable SSLEngine engine) {
    return Arrays.asList(types).contains(KEY_TYPE) ? ALIAS : null;
  }

  @Override
  public @Nullable String chooseEngineServerAlias(
      String type, Principal @Nullable [] issuers, @Nullable SSLEngine engine) {
    return type.equals(KEY_TYPE) ? ALIAS : null;
  }

  @Override
  public @Nullable String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
    return chooseEngineClientAlias(types, issuers, null);
  }

  @Override
  public @Nullable String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
    return chooseEngineServerAlias(type, issuers, null);
  }

  @Override
  public String[] getClientAliases(String type, Principal[] issuers) {
    return new String[] {ALIAS};
  }

  @Override
  public String[] getServerAliases(String type, Principal[] issuers) {
    return new String[] {ALIAS};
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return new X509Certificate[] {certificate};
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return keys.getPrivate();
  }
}

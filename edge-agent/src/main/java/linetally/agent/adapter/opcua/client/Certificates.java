package linetally.agent.adapter.opcua.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.support.Failures;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.util.CertificateUtil;
import org.eclipse.milo.opcua.stack.core.util.SelfSignedCertificateBuilder;
import org.eclipse.milo.opcua.stack.core.util.SelfSignedCertificateGenerator;

/**
 * The agent's own OPC UA certificate, and for each connection the server's certificate that a
 * person has trusted. Nothing is trusted automatically.
 */
public record Certificates(Path folder, String site, String agent) {
  private static final String ALIAS = "agent";

  /** The agent's key and certificate. */
  public record Own(KeyPair keys, X509Certificate certificate) {}

  /**
   * A certificate on file.
   *
   * @param role {@code own}, {@code trusted} or {@code offered}
   */
  public record Filed(String role, String connection, Path file, X509Certificate certificate) {}

  /** Those in a data folder. */
  public static Certificates in(Path data, String site, String agent) {
    return new Certificates(data.resolve("pki"), site, agent);
  }

  /** Makes them the first time, and keeps them for good. */
  public Own own() throws IOException {
    Path file = folder.resolve("own.p12");
    synchronized (Certificates.class) {
      try {
        KeyStore store = KeyStore.getInstance("PKCS12");
        if (Files.exists(file)) {
          store.load(new ByteArrayInputStream(Files.readAllBytes(file)), new char[0]);
        } else {
          create(store, file);
        }
        X509Certificate certificate = (X509Certificate) store.getCertificate(ALIAS);
        write(folder.resolve("own.der"), certificate.getEncoded());
        return new Own(
            new KeyPair(certificate.getPublicKey(), (PrivateKey) store.getKey(ALIAS, new char[0])),
            certificate);
      } catch (Exception e) {
        throw new IOException(
            "The agent's certificate in %s cannot be used (%s)."
                .formatted(file, Failures.describe(e)),
            e);
      }
    }
  }

  private void create(KeyStore store, Path file) throws Exception {
    KeyPair keys = SelfSignedCertificateGenerator.generateRsaKeyPair(2048);
    // From long ago, because a PLC's clock may be years behind.
    X509Certificate certificate =
        new SelfSignedCertificateGenerator()
            .generateSelfSigned(
                keys,
                Date.from(Instant.parse("2000-01-01T00:00:00Z")),
                Date.from(Instant.now().plus(Duration.ofDays(3_650))),
                "Linetally " + agent,
                site,
                null,
                null,
                null,
                null,
                applicationUri(),
                List.of(URLEncoder.encode(agent, UTF_8).replaceAll("[^A-Za-z0-9.-]", "-")),
                List.of(),
                SelfSignedCertificateBuilder.SA_SHA256_RSA);
    store.load(null, null);
    store.setKeyEntry(ALIAS, keys.getPrivate(), new char[0], new X509Certificate[] {certificate});
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    store.store(bytes, new char[0]);
    write(file, bytes.toByteArray());
  }

  String applicationUri() {
    return "urn:linetally:"
        + URLEncoder.encode(site, UTF_8)
        + ":"
        + URLEncoder.encode(agent, UTF_8);
  }

  /** A temporary file is private to its owner from the start. */
  private void write(Path file, byte[] bytes) throws IOException {
    if (!Files.exists(file) || !Arrays.equals(Files.readAllBytes(file), bytes)) {
      Files.createDirectories(folder);
      Files.move(
          Files.write(Files.createTempFile(folder, "new", ".tmp"), bytes, StandardOpenOption.SYNC),
          file,
          StandardCopyOption.ATOMIC_MOVE);
    }
  }

  public static String fingerprint(X509Certificate certificate) {
    return Ascii.toUpperCase(Hashing.sha256().hashBytes(encoded(certificate)).toString());
  }

  private static byte[] encoded(X509Certificate certificate) {
    try {
      return certificate.getEncoded();
    } catch (CertificateEncodingException e) {
      throw new IllegalArgumentException(e);
    }
  }

  Optional<X509Certificate> trusted(String connection) throws IOException {
    Path file = folder.resolve("trusted." + connection + ".der");
    return Files.exists(file) ? Optional.of(read(file)) : Optional.empty();
  }

  /** Keeps a certificate that a server has offered, for a person to look at. */
  void offered(String connection, X509Certificate certificate) throws IOException {
    write(folder.resolve("offered." + connection + ".der"), encoded(certificate));
  }

  private static X509Certificate read(Path file) throws IOException {
    try {
      return CertificateUtil.decodeCertificate(Files.readAllBytes(file));
    } catch (UaException e) {
      throw new IOException(file + " is not a certificate.", e);
    }
  }

  public List<Filed> all() throws IOException {
    List<Filed> all = new ArrayList<>();
    try (Stream<Path> files = Files.exists(folder) ? Files.list(folder) : Stream.empty()) {
      for (Path file : files.sorted().toList()) {
        Matcher name =
            Pattern.compile("(own|trusted|offered)\\.(?:(.+)\\.)?der")
                .matcher(String.valueOf(file.getFileName()));
        if (name.matches()) {
          all.add(new Filed(name.group(1), Strings.nullToEmpty(name.group(2)), file, read(file)));
        }
      }
    }
    return all;
  }

  /**
   * Trusts the offered certificate that has this fingerprint, in place of its connection's earlier
   * one.
   */
  public List<String> trust(String fingerprint) throws IOException {
    List<String> connections = new ArrayList<>();
    for (Filed filed : all()) {
      if (!filed.role().equals("own")
          && fingerprint(filed.certificate())
              .equalsIgnoreCase(fingerprint.replaceAll("[: ]", ""))) {
        // A move keeps the file's owner, whoever gives the command.
        Files.move(
            filed.file(),
            folder.resolve("trusted." + filed.connection() + ".der"),
            StandardCopyOption.ATOMIC_MOVE);
        connections.add(filed.connection());
      }
    }
    return connections;
  }
}

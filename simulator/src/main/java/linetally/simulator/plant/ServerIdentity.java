package linetally.simulator.plant;

import java.io.IOException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.milo.opcua.sdk.server.EndpointConfig;
import org.eclipse.milo.opcua.sdk.server.OpcUaServerConfig;
import org.eclipse.milo.opcua.sdk.server.identity.AnonymousIdentityValidator;
import org.eclipse.milo.opcua.sdk.server.identity.CompositeValidator;
import org.eclipse.milo.opcua.sdk.server.identity.IdentityValidator;
import org.eclipse.milo.opcua.sdk.server.identity.UsernameIdentityValidator;
import org.eclipse.milo.opcua.sdk.server.identity.X509IdentityValidator;
import org.eclipse.milo.opcua.stack.core.security.CertificateFactory;
import org.eclipse.milo.opcua.stack.core.security.CertificateManager;
import org.eclipse.milo.opcua.stack.core.security.DefaultApplicationGroup;
import org.eclipse.milo.opcua.stack.core.security.DefaultCertificateManager;
import org.eclipse.milo.opcua.stack.core.security.MemoryCertificateQuarantine;
import org.eclipse.milo.opcua.stack.core.security.MemoryCertificateStore;
import org.eclipse.milo.opcua.stack.core.security.MemoryTrustListManager;
import org.eclipse.milo.opcua.stack.core.security.RsaSha256CertificateFactory;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.eclipse.milo.opcua.stack.core.types.enumerated.MessageSecurityMode;
import org.eclipse.milo.opcua.stack.core.util.SelfSignedCertificateBuilder;
import org.eclipse.milo.opcua.stack.core.util.SelfSignedCertificateGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The OPC UA server's certificate, and whom it lets in: any client, and the user operator with the
 * password operator.
 */
public record ServerIdentity(KeyPair keys, X509Certificate certificate) {
  static final String APPLICATION_URI = "urn:linetally:plc-simulator";

  private static @Nullable ServerIdentity usual;

  /** One for each process, because making a key is slow. */
  static synchronized ServerIdentity usual() throws IOException {
    if (usual == null) {
      usual = create(365);
    }
    return usual;
  }

  /** A new one that is valid for so many more days. */
  public static ServerIdentity create(int days) throws IOException {
    try {
      KeyPair keys = SelfSignedCertificateGenerator.generateRsaKeyPair(2048);
      Instant end = Instant.now().plus(Duration.ofDays(days));
      return new ServerIdentity(
          keys,
          new SelfSignedCertificateGenerator()
              .generateSelfSigned(
                  keys,
                  Date.from(end.minus(Duration.ofDays(400))),
                  Date.from(end),
                  "PLC simulator",
                  null,
                  null,
                  null,
                  null,
                  null,
                  APPLICATION_URI,
                  List.of("localhost"),
                  List.of("127.0.0.1"),
                  SelfSignedCertificateBuilder.SA_SHA256_RSA));
    } catch (Exception e) {
      throw new IOException("The server's certificate could not be made: " + e, e);
    }
  }

  CertificateManager certificates() throws IOException {
    CertificateFactory own =
        new RsaSha256CertificateFactory() {
          @Override
          protected KeyPair createRsaSha256KeyPair() {
            return keys;
          }

          @Override
          protected X509Certificate[] createRsaSha256CertificateChain(KeyPair pair) {
            return new X509Certificate[] {certificate};
          }
        };
    try {
      return new DefaultCertificateManager(
          new MemoryCertificateQuarantine(),
          DefaultApplicationGroup.createAndInitialize(
              new MemoryTrustListManager(),
              new MemoryCertificateStore(),
              own,
              (chain, uri, hosts) -> {}));
    } catch (Exception e) {
      throw new IOException("The server's certificate cannot be used: " + e, e);
    }
  }

  static IdentityValidator logins() {
    return new CompositeValidator(
        AnonymousIdentityValidator.INSTANCE,
        new UsernameIdentityValidator(
            given ->
                given.getUsername().equals("operator") && given.getPassword().equals("operator")),
        new X509IdentityValidator(any -> true));
  }

  Set<EndpointConfig> endpoints(EndpointConfig.Builder base) {
    base.setCertificate(certificate)
        .addTokenPolicies(
            OpcUaServerConfig.USER_TOKEN_POLICY_ANONYMOUS,
            OpcUaServerConfig.USER_TOKEN_POLICY_USERNAME,
            OpcUaServerConfig.USER_TOKEN_POLICY_X509);
    return Stream.of(
            MessageSecurityMode.None, MessageSecurityMode.Sign, MessageSecurityMode.SignAndEncrypt)
        .map(
            mode ->
                base.copy()
                    .setSecurityMode(mode)
                    .setSecurityPolicy(
                        mode == MessageSecurityMode.None
                            ? SecurityPolicy.None
                            : SecurityPolicy.Basic256Sha256)
                    .build())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}

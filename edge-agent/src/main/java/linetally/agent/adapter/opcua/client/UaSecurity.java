package linetally.agent.adapter.opcua.client;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import java.io.IOException;
import java.security.PrivateKey;
import java.security.Security;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.support.settings.Expiry;
import linetally.agent.support.settings.Pem;
import linetally.agent.support.settings.Secret;
import linetally.agent.support.settings.Section;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.eclipse.milo.opcua.sdk.client.OpcUaClientConfigBuilder;
import org.eclipse.milo.opcua.sdk.client.identity.UsernameProvider;
import org.eclipse.milo.opcua.sdk.client.identity.X509IdentityProvider;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.security.CertificateValidator;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.eclipse.milo.opcua.stack.core.types.enumerated.MessageSecurityMode;
import org.eclipse.milo.opcua.stack.core.types.enumerated.UserTokenType;
import org.eclipse.milo.opcua.stack.core.types.structured.EndpointDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.UserTokenPolicy;
import org.eclipse.milo.opcua.stack.core.util.CertificateUtil;
import org.jspecify.annotations.Nullable;

/** How one connection is secured, and who logs in. Milo by itself would accept any server. */
final class UaSecurity {
  static final List<String> KEYS =
      List.of(
          "security",
          "user",
          "password",
          "password-file",
          "user-certificate-file",
          "user-key-file",
          "ca-file",
          "crl-file");

  /** Strongest first. The deprecated policies are not among them. */
  private static final List<String> POLICIES =
      Stream.of(
              SecurityPolicy.Aes256_Sha256_RsaPss,
              SecurityPolicy.Basic256Sha256,
              SecurityPolicy.Aes128_Sha256_RsaOaep)
          .map(SecurityPolicy::getUri)
          .toList();

  private final String connection;
  private final Certificates certificates;
  private final String word;
  private final MessageSecurityMode mode;
  private final @Nullable Authority authority;
  private final @Nullable String user;
  private final @Nullable Secret password;
  private final @Nullable X509Certificate userCertificate;
  private final @Nullable PrivateKey userKey;

  UaSecurity(String connection, Section section, Certificates certificates) {
    this.connection = connection;
    this.certificates = certificates;
    word = section.oneOf("security", "sign-and-encrypt", "sign", "none");
    mode =
        word.equals("none")
            ? MessageSecurityMode.None
            : word.equals("sign") ? MessageSecurityMode.Sign : MessageSecurityMode.SignAndEncrypt;
    authority = Authority.read(section);
    password = section.secret("password").orElse(null);
    user = password == null ? null : section.get("user").text();
    boolean byCertificate = section.has("user-certificate-file") || section.has("user-key-file");
    if (section.has("user") && (password == null || byCertificate)) {
      throw section.get("user").wrong("needs a password, and goes without user-certificate-file");
    }
    if (mode == MessageSecurityMode.None && byCertificate) {
      throw section.get("user-certificate-file").wrong("needs security: sign or sign-and-encrypt");
    }
    userCertificate =
        byCertificate ? Pem.certificates(section.get("user-certificate-file")).get(0) : null;
    userKey = byCertificate ? Pem.key(section.get("user-key-file")) : null;
  }

  EndpointDescription choose(List<EndpointDescription> offered) throws UaException {
    String policies =
        mode == MessageSecurityMode.None ? "" : " with Basic256Sha256 or a newer policy";
    String fault = "it offers no endpoint for security: " + word + policies;
    return offered.stream()
        .filter(one -> one.getSecurityMode() == mode)
        .filter(one -> String.valueOf(one.getEndpointUrl()).startsWith("opc.tcp:"))
        .filter(
            one ->
                mode == MessageSecurityMode.None || POLICIES.contains(one.getSecurityPolicyUri()))
        .min(Comparator.comparingInt(one -> POLICIES.indexOf(one.getSecurityPolicyUri())))
        .orElseThrow(() -> new UaException(StatusCodes.Bad_SecurityModeRejected, fault));
  }

  OpcUaClientConfigBuilder configure(OpcUaClientConfigBuilder config, EndpointDescription endpoint)
      throws UaException, Reconnector.Unreachable {
    if (!usesCertificates()) {
      return config.setApplicationUri(certificates.applicationUri());
    }
    // Milo asks for RSA-PSS by a name that only this provider knows.
    if (Security.getProvider(BouncyCastleProvider.PROVIDER_NAME) == null) {
      Security.addProvider(new BouncyCastleProvider());
    }
    try {
      UserTokenPolicy token = user == null ? null : passwordPolicy(endpoint);
      X509Certificate server =
          trusted(
              CertificateUtil.decodeCertificates(endpoint.getServerCertificate().bytesOrEmpty()));
      CertificateValidator only =
          (chain, uri, hosts) -> {
            if (chain.isEmpty() || !chain.get(0).equals(server)) {
              throw new UaException(StatusCodes.Bad_CertificateUntrusted);
            }
          };
      Certificates.Own own = certificates.own();
      // The URI in the certificate stays, even if the agent is renamed.
      config
          .setApplicationUri(CertificateUtil.getSanUri(own.certificate()).orElseThrow())
          .setKeyPair(own.keys())
          .setCertificate(own.certificate())
          .setCertificateChain(new X509Certificate[] {own.certificate()})
          .setCertificateValidator(only);
      if (user != null && password != null) {
        config.setIdentityProvider(
            new UsernameProvider(user, password.value(), only, offered -> token));
      } else if (userCertificate != null && userKey != null) {
        config.setIdentityProvider(new X509IdentityProvider(userCertificate, userKey));
      }
      return config;
    } catch (IOException e) {
      throw new Reconnector.Unreachable(String.valueOf(e.getMessage()));
    }
  }

  /** A password is encrypted for the server's certificate, also on a channel that is not. */
  private boolean usesCertificates() {
    return mode != MessageSecurityMode.None || user != null;
  }

  /** A way to log in by which the password cannot be read on the network. See Part 4, 7.41.4. */
  private UserTokenPolicy passwordPolicy(EndpointDescription endpoint)
      throws Reconnector.Unreachable {
    for (UserTokenPolicy token :
        requireNonNullElse(endpoint.getUserIdentityTokens(), new UserTokenPolicy[0])) {
      String policy =
          Strings.isNullOrEmpty(token.getSecurityPolicyUri())
              ? endpoint.getSecurityPolicyUri()
              : token.getSecurityPolicyUri();
      boolean hidden =
          mode == MessageSecurityMode.SignAndEncrypt
              || !SecurityPolicy.None.getUri().equals(policy);
      if (token.getTokenType() == UserTokenType.UserName && hidden) {
        return token;
      }
    }
    throw new Reconnector.Unreachable(
        "the server of connection %s takes no password with security: %s, or only one that can be read on the network. Check its log-in settings, or use sign-and-encrypt."
            .formatted(connection, word));
  }

  private X509Certificate trusted(List<X509Certificate> chain)
      throws IOException, Reconnector.Unreachable {
    if (chain.isEmpty()) {
      throw new IOException("the server of connection " + connection + " shows no certificate.");
    }
    X509Certificate offered = chain.get(0);
    if (authority != null) {
      Optional<String> refusal = authority.refusal(chain);
      if (refusal.isPresent()) {
        throw new Reconnector.Unreachable(
            "the server of connection %s has a certificate (%s) that %s."
                .formatted(connection, offered.getSubjectX500Principal().getName(), refusal.get()));
      }
      return offered;
    }
    Optional<X509Certificate> trusted = certificates.trusted(connection);
    if (!trusted.equals(Optional.of(offered))) {
      certificates.offered(connection, offered);
      throw new Reconnector.Unreachable(
          "the server of connection %s has a certificate that %s (%s). Compare its SHA-256 fingerprint with the server's own, then run: edge-agent cert trust %s"
              .formatted(
                  connection,
                  trusted.isEmpty() ? "is not trusted" : "is not the trusted one",
                  offered.getSubjectX500Principal().getName(),
                  Certificates.fingerprint(offered)));
    }
    try {
      offered.checkValidity();
      return offered;
    } catch (CertificateExpiredException | CertificateNotYetValidException e) {
      throw new Reconnector.Unreachable(
          "the certificate of connection %s's server %s. Renew it on the server, or check this PC's clock."
              .formatted(
                  connection,
                  e instanceof CertificateExpiredException
                      ? "expired on " + offered.getNotAfter().toInstant()
                      : "is not valid before " + offered.getNotBefore().toInstant()));
    }
  }

  /** What else to check when the server refuses the session. */
  String hint() {
    return mode == MessageSecurityMode.None
        ? ""
        : " The server must accept the log-in, and trust the agent's certificate: see edge-agent"
            + " cert show.";
  }

  /** The certificates in use. */
  List<Expiry> expiries() throws IOException {
    List<Expiry> all = new ArrayList<>();
    for (Certificates.Filed filed :
        usesCertificates() ? certificates.all() : List.<Certificates.Filed>of()) {
      if (filed.role().equals("own")) {
        all.add(
            Expiry.of(
                filed.certificate(),
                "The agent's own OPC UA certificate",
                "Remove pki/own.p12 from the data folder, restart, and have the servers trust the"
                    + " new one."));
      } else if (filed.role().equals("trusted") && filed.connection().equals(connection)) {
        all.add(
            Expiry.of(
                filed.certificate(),
                "The certificate of connection " + connection + "'s server",
                "Renew it there, and trust the new one."));
      }
    }
    for (X509Certificate one :
        authority == null ? List.<X509Certificate>of() : authority.certificates()) {
      all.add(
          Expiry.of(
              one,
              "An authority's certificate of connection " + connection,
              "Replace the ca-file, and restart."));
    }
    if (userCertificate != null) {
      all.add(
          Expiry.of(
              userCertificate,
              "The user certificate of connection " + connection,
              "Replace it, and restart."));
    }
    return all;
  }
}

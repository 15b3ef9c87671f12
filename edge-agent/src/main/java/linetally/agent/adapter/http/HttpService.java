package linetally.agent.adapter.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import linetally.agent.settings.Expiry;
import linetally.agent.settings.Secret;
import linetally.agent.settings.Section;
import linetally.agent.settings.Tls;
import linetally.agent.spi.ConnectionSettings;
import linetally.agent.spi.SharedConnections;
import linetally.agent.support.Failures;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an HTTP connection.
 *
 * @param base the URL, without a closing slash
 * @param authorization the whole value of that header
 */
public record HttpService(
    String name,
    String base,
    @Nullable Secret authorization,
    @Nullable Tls tls,
    @Nullable SSLSocketFactory sockets)
    implements ConnectionSettings {
  static final List<String> KEYS =
      List.of(
          "url",
          "token",
          "token-file",
          "user",
          "password",
          "password-file",
          "ca-file",
          "certificate-file",
          "key-file");

  public static HttpService read(String name, Section section) {
    URI url = section.get("url").url("http", "https");
    Optional<String> bearer =
        section.secret("token").map(token -> "Bearer " + token.value().strip());
    Optional<String> basic =
        section
            .secret("password")
            .map(password -> (section.get("user").text() + ":" + password.value()).getBytes(UTF_8))
            .map(pair -> "Basic " + Base64.getEncoder().encodeToString(pair));
    if (bearer.isPresent() && basic.isPresent()) {
      throw section.wrong("has both a token and a password. Keep one");
    }
    // The HTTP client would quote a wrong header, and with it the token.
    if (!bearer.orElse("").matches("[ -~]*")) {
      throw section.wrong("has a token with characters that cannot stand in an HTTP header");
    }
    Tls tls = Tls.client("connection " + name, section, url.getScheme().equals("https"), "https");
    return new HttpService(
        name,
        url.toString().replaceFirst("/+$", ""),
        bearer.or(() -> basic).map(Secret::new).orElse(null),
        tls,
        tls == null ? null : tls.context().getSocketFactory());
  }

  /**
   * Prepares a request, on a kept connection if there is one. Java's newer client takes twice the
   * processor time for a lookup.
   */
  HttpURLConnection open(URI url, int timeout) throws IOException {
    HttpURLConnection request = (HttpURLConnection) url.toURL().openConnection();
    if (request instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(requireNonNull(sockets));
    }
    request.setInstanceFollowRedirects(false);
    request.setConnectTimeout(timeout);
    request.setReadTimeout(timeout);
    return request;
  }

  /** Any status will do. The lookups try the credentials. */
  @Override
  public Optional<Instant> reach(SharedConnections shared) throws IOException {
    try {
      HttpURLConnection request = open(URI.create(base + "/"), 10_000);
      request.setRequestMethod("HEAD");
      request.getResponseCode();
      long date = request.getDate();
      request.disconnect();
      return date == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(date));
    } catch (IOException e) {
      throw new IOException(unusable(e), e);
    }
  }

  String unusable(IOException cause) {
    return "the server at %s cannot be used (%s). Check that it runs, and the settings of connection %s."
        .formatted(base, Failures.describe(cause), name);
  }

  @Override
  public List<Expiry> expiries() {
    return tls == null ? List.of() : tls.expiries();
  }

  @Override
  public String address() {
    return base;
  }
}

package linetally.agent.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import linetally.agent.delivery.Causes;
import linetally.agent.settings.Expiry;
import linetally.agent.settings.Peer;
import linetally.agent.settings.Secret;
import linetally.agent.settings.Section;
import linetally.agent.settings.Tls;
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
    Supplier<HttpClient> shared)
    implements Peer {
  public static HttpService read(String name, Section section) {
    section.allow(
        "type",
        "url",
        "token",
        "token-file",
        "user",
        "password",
        "password-file",
        "ca-file",
        "certificate-file",
        "key-file");
    URI url = section.get("url").url("http", "https");
    Optional<String> bearer =
        section.secret("token").map(token -> "Bearer " + token.value().strip());
    Optional<String> basic =
        section
            .secret("password")
            .map(
                password ->
                    "Basic "
                        + Base64.getEncoder()
                            .encodeToString(
                                (section.get("user").text() + ":" + password.value())
                                    .getBytes(UTF_8)));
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
        Suppliers.memoize(() -> client(tls)));
  }

  /**
   * One for all its users, because a client's thread cannot be ended. Each request has its own
   * timeout.
   */
  HttpClient client() {
    return shared.get();
  }

  private static HttpClient client(@Nullable Tls tls) {
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            // Its own thread then does all the work, which halves the cost of a lookup.
            .executor(Runnable::run);
    return (tls == null ? builder : builder.sslContext(tls.context())).build();
  }

  /** Any status will do. The lookups try the credentials. */
  @Override
  public Optional<Instant> reach() throws IOException {
    Duration timeout = Duration.ofSeconds(10);
    try {
      return client()
          .sendAsync(
              HttpRequest.newBuilder(URI.create(base + "/"))
                  .timeout(timeout)
                  .method("HEAD", HttpRequest.BodyPublishers.noBody())
                  .build(),
              HttpResponse.BodyHandlers.discarding())
          .join()
          .headers()
          .firstValue("Date")
          .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    } catch (CompletionException e) {
      throw new IOException(
          "the server at %s cannot be used (%s). Check that it runs, and the settings of connection %s."
              .formatted(base, Causes.of(requireNonNull(e.getCause())), name),
          e);
    }
  }

  @Override
  public List<Expiry> expiries() {
    return tls == null ? List.of() : tls.expiries();
  }
}

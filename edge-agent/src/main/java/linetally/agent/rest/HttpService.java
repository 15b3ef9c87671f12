package linetally.agent.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.util.Base64;
import java.util.Optional;
import javax.net.ssl.SSLContext;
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
    String name, String base, @Nullable Secret authorization, @Nullable SSLContext tls) {
  public static HttpService read(String name, Section section) {
    section.allow(
        "type", "url", "token", "token-file", "user", "password", "password-file", "ca-file");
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
    return new HttpService(
        name,
        url.toString().replaceFirst("/+$", ""),
        bearer.or(() -> basic).map(Secret::new).orElse(null),
        url.getScheme().equals("https") ? Tls.client(section) : null);
  }
}

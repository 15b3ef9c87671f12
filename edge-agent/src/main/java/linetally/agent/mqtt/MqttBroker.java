package linetally.agent.mqtt;

import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import linetally.agent.delivery.Causes;
import linetally.agent.delivery.Dialer;
import linetally.agent.settings.Secret;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.settings.Tls;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an MQTT connection.
 *
 * @param clientId what each route's client id starts with
 * @param tls present for {@code ssl://}
 */
public record MqttBroker(
    String name,
    URI url,
    boolean version5,
    String clientId,
    @Nullable String user,
    @Nullable Secret password,
    @Nullable SSLContext tls) {

  public static MqttBroker read(String name, Section section, String defaultClientId) {
    section.allow(
        "type", "url", "version", "client-id", "user", "password", "password-file", "ca-file");
    URI url = section.get("url").url("tcp", "ssl");
    if (url.getPath().length() > 1) {
      throw section.get("url").wrong("has no path. The topic belongs in the route's target");
    }
    boolean secure = url.getScheme().equals("ssl");
    if (!secure && section.find("ca-file").isPresent()) {
      throw section.get("ca-file").wrong("needs a url that starts with ssl://");
    }
    Optional<Secret> password = section.secret("password");
    return new MqttBroker(
        name,
        URI.create(
            url.getScheme()
                + "://"
                + url.getHost()
                + ":"
                + (url.getPort() > 0 ? url.getPort() : secure ? 8883 : 1883)),
        section
            .find("version")
            .map(version -> version.oneOf("5", "5.0", "3.1.1").startsWith("5"))
            .orElse(true),
        section.find("client-id").map(Setting::name).orElse(defaultClientId),
        password.isPresent()
            ? section.get("user").text()
            : section.find("user").map(Setting::text).orElse(null),
        password.orElse(null),
        secure ? Tls.client(section) : null);
  }

  Dialer.Unreachable unreachable(IOException cause) {
    return new Dialer.Unreachable(
        "the broker at %s cannot be used (%s). Check that it runs, and the settings of connection %s."
            .formatted(url, Causes.of(cause), name));
  }
}

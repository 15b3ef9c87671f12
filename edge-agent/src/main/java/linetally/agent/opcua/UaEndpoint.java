package linetally.agent.opcua;

import java.net.URI;
import linetally.agent.delivery.Dialer;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.jspecify.annotations.Nullable;

/** An OPC UA connection's settings, and the one session that all its users share. */
public final class UaEndpoint implements AutoCloseable {
  private final String name;
  private final URI url;
  private final @Nullable String applicationUri;
  private final Dialer<UaConnection> dialer;

  public UaEndpoint(String name, Section section) {
    section.allow("type", "url", "security", "application-uri");
    this.name = name;
    this.url = section.get("url").url("opc.tcp");
    this.applicationUri = section.find("application-uri").map(Setting::text).orElse(null);
    if (!section
        .find("security")
        .map(security -> security.oneOf("none", "sign-and-encrypt"))
        .orElse("")
        .equals("none")) {
      throw section.wrong(
          "needs \"security: none\". This release has no signed or encrypted OPC UA, and connects"
              + " in the clear only when told to");
    }
    this.dialer = new Dialer<>(name, () -> UaConnection.open(this));
  }

  String name() {
    return name;
  }

  URI url() {
    return url;
  }

  /** The server's application URI, if the settings pin it. */
  @Nullable String applicationUri() {
    return applicationUri;
  }

  Dialer<UaConnection> dialer() {
    return dialer;
  }

  @Override
  public void close() {
    dialer.close();
  }
}

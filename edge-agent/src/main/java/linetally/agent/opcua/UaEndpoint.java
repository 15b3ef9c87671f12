package linetally.agent.opcua;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.delivery.ConnectionState;
import linetally.agent.delivery.Reconnector;
import linetally.agent.settings.ConnectionSettings;
import linetally.agent.settings.Expiry;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.jspecify.annotations.Nullable;

/** An OPC UA connection's settings, and the one session that all its users share. */
public final class UaEndpoint implements ConnectionSettings, AutoCloseable {
  private final String name;
  private final URI url;
  private final @Nullable String applicationUri;
  private final UaSecurity security;
  private final Reconnector<UaConnection> reconnector;
  private final TagWatch watch;

  public UaEndpoint(String name, Section section, Certificates certificates) {
    section.allow(
        Stream.concat(Stream.of("type", "url", "application-uri", "poll"), UaSecurity.KEYS.stream())
            .toArray(String[]::new));
    this.name = name;
    this.url = section.get("url").url("opc.tcp");
    this.applicationUri = section.find("application-uri").map(Setting::text).orElse(null);
    this.security = new UaSecurity(name, section, certificates);
    this.reconnector = new Reconnector<>(name, () -> UaConnection.open(this));
    this.watch =
        new TagWatch(name, reconnector, section.find("poll").map(Setting::millis).orElse(20L));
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

  UaSecurity security() {
    return security;
  }

  Reconnector<UaConnection> reconnector() {
    return reconnector;
  }

  TagWatch watch() {
    return watch;
  }

  /** The live connection. The exception says why there is none. */
  UaConnection connection() throws IOException {
    return reconnector.live();
  }

  @Override
  public List<Expiry> expiries() throws IOException {
    return security.expiries();
  }

  /** It leaves the session up, for the checks of the nodes. */
  @Override
  public Optional<Instant> reach() throws IOException {
    long deadline = System.nanoTime() + SECONDS.toNanos(40);
    while (reconnector.connection() == null
        && !(reconnector.otherwise() instanceof ConnectionState.Down)
        && System.nanoTime() < deadline) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
    Object time =
        new Tags(connection(), HandshakeSource.TIMEOUT)
            .attribute(NodeIds.Server_ServerStatus_CurrentTime, AttributeId.Value);
    return time instanceof DateTime now ? Optional.of(now.getJavaInstant()) : Optional.empty();
  }

  @Override
  public void close() {
    watch.close();
    reconnector.close();
  }
}

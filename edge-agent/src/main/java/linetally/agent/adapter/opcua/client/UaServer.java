package linetally.agent.adapter.opcua.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.adapter.common.Reconnector;
import linetally.agent.adapter.spi.ConnectionSettings;
import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.TotalSettings;
import linetally.agent.support.settings.Expiry;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;

/**
 * The settings of an OPC UA connection.
 *
 * @param applicationUri the server's, if the settings pin it
 * @param poll how often the stations' sequence tags are read, in milliseconds
 * @param zone the plant's
 * @param lifeSign a tag that the PLC's program keeps changing
 */
public record UaServer(
    String name,
    URI url,
    @Nullable String applicationUri,
    UaSecurity security,
    long poll,
    ZoneId zone,
    @Nullable ExpandedNodeId lifeSign)
    implements ConnectionSettings {
  public static final List<String> KEYS =
      Stream.concat(
              Stream.of("url", "application-uri", "poll", "life-sign"), UaSecurity.KEYS.stream())
          .toList();

  public static UaServer read(
      String name, Section section, Certificates certificates, ZoneId zone) {
    return new UaServer(
        name,
        section.get("url").url("opc.tcp"),
        section.find("application-uri").map(Setting::text).orElse(null),
        new UaSecurity(name, section, certificates),
        section.millis("poll", 20L),
        zone,
        section.find("life-sign").map(node -> node.as(Nodes::parse)).orElse(null));
  }

  public UaEndpoint endpoint(SharedConnections shared) {
    return shared.of(this, UaEndpoint.class, () -> new UaEndpoint(this));
  }

  @Override
  public List<Expiry> expiries() throws IOException {
    return security.expiries();
  }

  /** It leaves the session up, for the checks of the nodes. */
  @Override
  public Optional<Instant> reach(SharedConnections shared) throws IOException {
    Reconnector<UaConnection> reconnector = endpoint(shared).reconnector();
    long deadline = System.nanoTime() + SECONDS.toNanos(40);
    while (reconnector.connection() == null
        && !(reconnector.otherwise() instanceof ConnectionState.Down)
        && System.nanoTime() < deadline) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
    Tags tags = new Tags(reconnector.live(), Tags.TIMEOUT);
    if (lifeSign != null) {
      tags.describe(lifeSign);
    }
    Object time = tags.attribute(NodeIds.Server_ServerStatus_CurrentTime, AttributeId.Value);
    return time instanceof DateTime now ? Optional.of(now.getJavaInstant()) : Optional.empty();
  }

  @Override
  public Listing browse(SharedConnections shared, String node, int depth) throws IOException {
    return new Browser(endpoint(shared).connection()).browse(node, depth);
  }

  @Override
  public Optional<String> lastingId(SharedConnections shared, String node) throws IOException {
    return new Browser(endpoint(shared).connection()).lastingId(node);
  }

  @Override
  public String address() {
    return url.toString();
  }

  @Override
  public TotalSettings total(Section block) {
    return new TotalTag.Settings(this, block.get("node").as(Nodes::parse), TotalTag.modulus(block));
  }
}

package linetally.agent.app;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import linetally.agent.adapter.mqtt.MqttBroker;
import linetally.agent.adapter.mqtt.MqttFeed;
import linetally.agent.adapter.spi.ConnectionSettings;
import linetally.agent.adapter.sql.ReceiverTables;
import linetally.agent.adapter.sql.SqlDatabase;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.app.config.NamedConnections;
import linetally.agent.support.settings.Faults;
import linetally.agent.support.settings.Secret;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Tls;
import org.jspecify.annotations.Nullable;

/** The configuration of a receiver, which has no ledger. */
public record ReceiverSettings(
    InetSocketAddress listen,
    @Nullable Tls tls,
    @Nullable Secret token,
    Map<String, ConnectionSettings> connections,
    MqttFeed.Settings feed,
    ReceiverTables schema) {
  public static ReceiverSettings read(Section root) {
    AgentSettings.checkKeys(root);
    Section receive =
        root.get("receive")
            .section()
            .allow(
                "broker",
                "topic",
                "database",
                "table",
                "statement",
                "parameters",
                "rows",
                "booked-when",
                "guard",
                "action-id",
                "token",
                "token-file");
    Faults faults = new Faults();
    NamedConnections connections =
        new NamedConnections(root, Path.of(""), root.file().zone(), Adapters.TYPES, faults);
    faults.refuseIfAny();
    InetSocketAddress listen = AgentSettings.listen(root, 8471);
    Tls tls = AgentSettings.listenerTls(root).orElse(null);
    Secret token = receive.secret("token").orElse(null);
    if (token == null && (listen.isUnresolved() || !listen.getAddress().isLoopbackAddress())) {
      throw receive.wrong("needs a token-file for its metrics, because it listens beyond loopback");
    }
    var broker =
        connections.named(receive.get("broker"), MqttBroker.class, "the receiver's broker");
    MqttFeed.Settings feed = MqttFeed.Settings.read(broker, receive);
    var database =
        connections.named(receive.get("database"), SqlDatabase.class, "the receiver's database");
    ReceiverTables schema = ReceiverTables.read(database, receive, root.get("site").name());
    if (schema.needsPlantZone() && !root.has("time-zone")) {
      throw receive
          .get("parameters")
          .wrong(
              "has a local time, so this file needs the plant's zone, as the line PCs have it. Add"
                  + " a line such as time-zone: Europe/Berlin");
    }
    return new ReceiverSettings(listen, tls, token, connections.all(), feed, schema);
  }
}

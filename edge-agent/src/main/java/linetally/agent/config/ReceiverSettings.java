package linetally.agent.config;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import linetally.agent.mqtt.MqttBroker;
import linetally.agent.mqtt.MqttFeed;
import linetally.agent.opcua.Certificates;
import linetally.agent.settings.Faults;
import linetally.agent.settings.Secret;
import linetally.agent.settings.Section;
import linetally.agent.settings.Tls;
import linetally.agent.sql.EventSchema;
import linetally.agent.sql.SqlDatabase;
import org.jspecify.annotations.Nullable;

/** The configuration of a receiver, which has no ledger. Reading it connects to nothing. */
public final class ReceiverSettings {
  final InetSocketAddress listen;
  final @Nullable Tls tls;
  final @Nullable Secret token;
  final Connections connections;
  final MqttFeed feed;
  final EventSchema schema;

  public ReceiverSettings(Section root) {
    AgentSettings.checkKeys(root);
    Section receive =
        root.get("receive")
            .section()
            .allow("broker", "topic", "database", "table", "token", "token-file");
    String site = root.get("site").name();
    String agent = root.get("agent").name();
    Faults faults = new Faults();
    connections =
        new Connections(
            root.get("connections").section(),
            site + "-" + agent,
            new Certificates(Path.of("pki"), site, agent),
            faults);
    faults.refuseIfAny();
    listen = AgentSettings.listen(root, 8471);
    tls = AgentSettings.listenerTls(root).orElse(null);
    token = receive.secret("token").orElse(null);
    if (token == null && (listen.isUnresolved() || !listen.getAddress().isLoopbackAddress())) {
      throw receive.wrong("needs a token-file for its metrics, because it listens beyond loopback");
    }
    feed =
        new MqttFeed(
            connections.named(receive.get("broker"), MqttBroker.class, "the receiver's broker"),
            receive.get("topic"));
    schema =
        new EventSchema(
            connections.named(
                receive.get("database"), SqlDatabase.class, "the receiver's database"),
            receive);
  }

  public String ddl() {
    return schema.ddl();
  }

  /** Tries the connections and the tables, and writes to neither. */
  public void check(CheckReport report) {
    connections
        .peers()
        .forEach(
            (name, peer) -> {
              try {
                Optional<Instant> unused = peer.reach();
                report.add(CheckReport.Level.OK, "connection " + name, "It answers.");
              } catch (IOException e) {
                report.add(
                    CheckReport.Level.FAULT, "connection " + name, String.valueOf(e.getMessage()));
              }
            });
    report.judge(
        "tables", schema.check(), "They have the unique key, or are missing and will be created.");
    connections.close();
  }
}

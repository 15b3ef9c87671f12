package linetally.agent.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import linetally.agent.mqtt.MqttBroker;
import linetally.agent.opcua.UaEndpoint;
import linetally.agent.rest.HttpService;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.sql.SqlDatabase;

/** The configuration's connections, by name. */
final class Connections implements AutoCloseable {
  private record Named(String type, Object connection) {}

  private final Map<String, Named> byName = new LinkedHashMap<>();

  Connections(Section block, Home home) {
    for (String name : block.keys()) {
      if (!name.matches("[\\p{L}\\p{N}][\\p{L}\\p{N}._-]{0,63}")) {
        throw block
            .get(name)
            .wrong(
                "is no name for a connection: use 1 to 64 letters, digits, dots, hyphens or"
                    + " underscores");
      }
      Section section = block.get(name).section();
      String type = section.get("type").oneOf("mqtt", "opcua", "sql", "http");
      byName.put(
          name,
          new Named(
              type,
              switch (type) {
                case "mqtt" -> MqttBroker.read(name, section, home.site() + "-" + home.agent());
                case "opcua" -> new UaEndpoint(name, section, home.certificates());
                case "sql" -> new SqlDatabase(name, section);
                default -> HttpService.read(name, section);
              }));
    }
  }

  /** The connection that a section's key {@code connection} names. */
  <T> T of(Section user, Class<T> kind) {
    Setting setting = user.get("connection");
    Named named = byName.get(setting.text());
    if (named == null) {
      throw setting.wrong(
          setting.text()
              + " is not among the connections"
              + (byName.isEmpty()
                  ? ""
                  : ". Did you mean " + Section.nearest(setting.text(), byName.keySet()) + "?"));
    }
    if (!kind.isInstance(named.connection())) {
      throw setting.wrong(
          "%s is of type %s, which does not go with type %s"
              .formatted(setting.text(), named.type(), user.get("type").text()));
    }
    return kind.cast(named.connection());
  }

  List<UaEndpoint> opcua() {
    return byName.values().stream()
        .map(Named::connection)
        .filter(UaEndpoint.class::isInstance)
        .map(UaEndpoint.class::cast)
        .toList();
  }

  @Override
  public void close() {
    opcua().forEach(UaEndpoint::close);
  }
}

package linetally.agent.config;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import linetally.agent.mqtt.MqttBroker;
import linetally.agent.opcua.Certificates;
import linetally.agent.opcua.UaEndpoint;
import linetally.agent.rest.HttpService;
import linetally.agent.settings.BadSetting;
import linetally.agent.settings.ConnectionSettings;
import linetally.agent.settings.Faults;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.sql.SqlDatabase;

/** The configuration's connections, by name. */
final class Connections implements AutoCloseable {
  private record Named(String type, ConnectionSettings connection) {}

  private final Map<String, Named> byName = new LinkedHashMap<>();
  private final Map<String, BadSetting> broken = new HashMap<>();

  Connections(Section block, String clientId, Certificates certificates, Faults faults) {
    for (String name : block.keys()) {
      try {
        byName.put(name, read(block, name, clientId, certificates));
      } catch (BadSetting e) {
        broken.put(name, e);
        faults.add(e);
      }
    }
  }

  private static Named read(
      Section block, String name, String clientId, Certificates certificates) {
    if (!name.matches("[\\p{L}\\p{N}][\\p{L}\\p{N}._-]{0,63}")) {
      throw block
          .get(name)
          .wrong(
              "is no name for a connection: use 1 to 64 letters, digits, dots, hyphens or"
                  + " underscores");
    }
    Section section = block.get(name).section();
    String type = section.get("type").oneOf("mqtt", "opcua", "sql", "http");
    return new Named(
        type,
        switch (type) {
          case "mqtt" -> MqttBroker.read(name, section, clientId);
          case "opcua" -> new UaEndpoint(name, section, certificates);
          case "sql" -> new SqlDatabase(name, section);
          default -> HttpService.read(name, section);
        });
  }

  /** The connection that a section's key {@code connection} names. */
  <T> T of(Section user, Class<T> kind) {
    return named(user.get("connection"), kind, "type " + user.get("type").text());
  }

  /** The connection that a setting names, for the use that is described. */
  <T> T named(Setting setting, Class<T> kind, String use) {
    Named named = byName.get(setting.text());
    if (broken.containsKey(setting.text())) {
      throw broken.get(setting.text());
    }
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
          "%s is of type %s, which does not go with %s"
              .formatted(setting.text(), named.type(), use));
    }
    return kind.cast(named.connection());
  }

  Map<String, ConnectionSettings> peers() {
    return Maps.transformValues(byName, Named::connection);
  }

  @Override
  public void close() {
    Iterables.filter(peers().values(), UaEndpoint.class).forEach(UaEndpoint::close);
  }
}

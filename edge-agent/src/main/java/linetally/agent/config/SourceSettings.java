package linetally.agent.config;

import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.folder.FolderSource;
import linetally.agent.intake.Source;
import linetally.agent.mqtt.MqttBroker;
import linetally.agent.mqtt.MqttSource;
import linetally.agent.opcua.CounterSource;
import linetally.agent.opcua.HandshakeSource;
import linetally.agent.opcua.UaEndpoint;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.jspecify.annotations.Nullable;

/** One source of the configuration, made but not connected. */
record SourceSettings(
    String name, String type, String eventType, @Nullable String connection, Source source) {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}._/:-]{0,99}");

  static SourceSettings read(Section section, AgentSettings settings, Connections connections) {
    String type = section.get("type").oneOf("opcua-handshake", "opcua-counter", "mqtt", "folder");
    List<String> keys =
        switch (type) {
          case "opcua-handshake" -> HandshakeSource.KEYS;
          case "opcua-counter" -> CounterSource.KEYS;
          case "mqtt" -> MqttSource.KEYS;
          default -> FolderSource.KEYS;
        };
    section.allow(
        Stream.concat(Stream.of("name", "type", "event-type"), keys.stream())
            .toArray(String[]::new));
    String name = name(section.get("name"));
    String eventType = name(section.get("event-type"));

    ZoneId zone = settings.review().zone();
    return new SourceSettings(
        name,
        type,
        eventType,
        section.find("connection").map(Setting::text).orElse(null),
        switch (type) {
          case "opcua-handshake" ->
              new HandshakeSource(connections.of(section, UaEndpoint.class), section, zone);
          case "opcua-counter" ->
              new CounterSource(connections.of(section, UaEndpoint.class), section);
          case "mqtt" ->
              new MqttSource(name, connections.of(section, MqttBroker.class), section, zone);
          default -> new FolderSource(section, zone);
        });
  }

  private static String name(Setting setting) {
    if (!NAME.matcher(setting.text()).matches()) {
      throw setting.wrong("must be 1 to 100 letters, digits and . _ / : -");
    }
    return setting.text();
  }
}

package linetally.agent.config;

import com.google.common.base.Ascii;
import java.util.regex.Pattern;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import linetally.agent.spi.Connector;
import linetally.agent.spi.SourceSettings;
import org.jspecify.annotations.Nullable;

/** One source of the configuration. */
public record ConfiguredSource(
    String name,
    String type,
    String eventType,
    @Nullable String connection,
    SourceSettings settings) {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}._/:-]{0,99}");

  static ConfiguredSource read(Section section, AdapterTypes types, Connector.Context context) {
    String name = name(section.get("name"));
    SourceSettings settings =
        types.read(section, context.named(name), Connector::sources, "name", "type", "event-type");
    return new ConfiguredSource(
        name,
        Ascii.toLowerCase(section.get("type").text()),
        name(section.get("event-type")),
        section.find("connection").map(Setting::text).orElse(null),
        settings);
  }

  private static String name(Setting setting) {
    if (!NAME.matcher(setting.text()).matches()) {
      throw setting.wrong("must be 1 to 100 letters, digits and . _ / : -");
    }
    return setting.text();
  }
}

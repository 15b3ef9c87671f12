package linetally.agent.app.config;

import java.util.regex.Pattern;
import linetally.agent.adapter.spi.AdapterTypes;
import linetally.agent.adapter.spi.ConnectionSettings;
import linetally.agent.adapter.spi.Connector;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.SourceSettings;
import linetally.agent.adapter.spi.TotalSettings;
import linetally.agent.source.Declarations;
import linetally.agent.source.IdleTimes;
import linetally.agent.source.StationCheck;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/** One source of the configuration. */
public record ConfiguredSource(
    String name,
    String type,
    String eventType,
    @Nullable String connection,
    SourceSettings settings,
    @Nullable Total total,
    IdleTimes idle,
    boolean counts) {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}._/:-]{0,99}");

  /** The station's total, and how many milliseconds a part may take from there to its record. */
  public record Total(
      TotalSettings settings, String connection, long lag, Declarations.Witness witness) {
    private static Total read(Section source, Connector.Context context) {
      Section block = source.block("total", "connection", "node", "modulus", "lag", "per");
      Setting connection =
          block.has("connection") || !source.has("connection")
              ? block.get("connection")
              : source.get("connection");
      return new Total(
          context.connections().named(connection, ConnectionSettings.class, "total").total(block),
          connection.text(),
          block.millis("lag", StationCheck.LAG),
          block.find("per").map(per -> per.oneOf("record", "event").equals("record")).orElse(true)
              ? Declarations.Witness.TOTAL
              : Declarations.Witness.TOTAL_OF_EVENTS);
    }
  }

  static ConfiguredSource read(
      Section section, AdapterTypes types, Connector.Context context, IdleTimes plantIdle) {
    Connector.Type<SourceSettings> type =
        types.sources.of(section, "name", "type", "event-type", "total", "idle", "counts");
    String name = name(section.get("name"));
    String eventType = name(section.get("event-type"));
    String connection = section.find("connection").map(Setting::text).orElse(null);
    return new ConfiguredSource(
        name,
        type.name(),
        eventType,
        connection,
        type.read(section, context.named(name)),
        section.has("total") ? Total.read(section, context) : null,
        IdleTimes.read(section, context.zone()).orElse(plantIdle),
        section.find("counts").map(Setting::flag).orElse(true));
  }

  /** What the settings say of the source, once it is open. */
  public Declarations declarations(Source source) {
    return new Declarations(
        idle,
        counts,
        total != null
            ? total.witness()
            : source.hasSequence() ? Declarations.Witness.SEQUENCE : Declarations.Witness.NONE);
  }

  private static String name(Setting setting) {
    if (!NAME.matcher(setting.text()).matches()) {
      throw setting.wrong("must be 1 to 100 letters, digits and . _ / : -");
    }
    return setting.text();
  }
}

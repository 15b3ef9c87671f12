package linetally.agent.adapter.opcua.sources;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.adapter.opcua.client.Nodes;
import linetally.agent.adapter.opcua.client.TagCheck;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.UaConnection;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.client.UaServer;
import linetally.agent.adapter.spi.Connector;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.SourceSettings;
import linetally.agent.event.Json;
import linetally.agent.source.SourceContext;
import linetally.agent.source.plc.Counter;
import linetally.agent.source.plc.PlannedResets;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.source.record.TagMapping;
import linetally.agent.support.settings.Section;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;

/** A counter tag, whose increments become events. */
public final class CounterSource extends TagSource {
  public static final List<String> KEYS = keys("node", "modulus", "max-rate", "poll", "resets");

  private static final Pattern RATE = Pattern.compile("(\\d{1,9}) ?/ ?(\\d{0,4})(s|m|min|h)");

  private final Settings settings;
  private @Nullable Counter counter;
  private @Nullable UaConnection described;

  /** The fields, and last the counter. */
  private List<Tags.Tag> all = List.of();

  /** A modulus of 0 stands for the range of the tag's type. */
  public record Settings(
      UaServer server,
      ExpandedNodeId node,
      Counter.Rate rate,
      long modulus,
      long poll,
      FieldNodes fields,
      PlannedResets resets,
      TagMapping mapping)
      implements SourceSettings {
    public static Settings read(UaServer server, Section section, Connector.Context context) {
      FieldNodes fields = FieldNodes.read(section, Counter.OWN_FIELDS);
      long poll = section.millis("poll", 1_000L);
      if (poll > 5_000) {
        throw section.get("poll").wrong("may be at most 5s, or a reset cannot be told from a wrap");
      }
      return new Settings(
          server,
          section.get("node").as(Nodes::parse),
          section.get("max-rate").as(CounterSource::rate),
          section.find("modulus").map(number -> number.as(CounterSource::modulus)).orElse(0L),
          poll,
          fields,
          PlannedResets.read(section, context.shiftChanges(), context.zone()),
          fields.mapping(section, Counter.OWN_FIELDS));
    }

    @Override
    public Source open(SharedConnections shared) {
      return new CounterSource(this, server.endpoint(shared));
    }
  }

  private CounterSource(Settings settings, UaEndpoint endpoint) {
    super(endpoint, settings.mapping());
    this.settings = settings;
  }

  static Counter.Rate rate(String text) {
    Matcher matcher = RATE.matcher(text);
    if (!matcher.matches()
        || Long.parseLong(matcher.group(1)) == 0
        || matcher.group(2).matches("0+")) {
      throw new IllegalArgumentException(
          "write the most parts that the line can make, such as 5/s, 30/m or 8/10s");
    }
    long unit =
        matcher.group(3).equals("s") ? 1_000 : matcher.group(3).equals("h") ? 3_600_000 : 60_000;
    long parts = Long.parseLong(matcher.group(1));
    // 600/h is a speed. Only a form such as 8/10s says that the parts come at once.
    return matcher.group(2).isEmpty()
        ? new Counter.Rate(1, (double) unit / parts)
        : new Counter.Rate(parts, (double) unit * Long.parseLong(matcher.group(2)));
  }

  private static long modulus(String text) {
    if (!text.matches("[1-9]\\d{1,17}")) {
      throw new IllegalArgumentException(
          "it is the first value that the counter never shows, such as 32768, and at least 10");
    }
    return Long.parseLong(text);
  }

  @Override
  public List<String> check() {
    TagCheck nodes = new TagCheck(endpoint).integer(settings.node(), false);
    settings.fields().check(nodes);
    return nodes.faults();
  }

  private List<DataValue> read(Tags tags) throws IOException {
    if (!tags.connection().equals(described)) {
      all =
          Stream.concat(
                  settings.fields().describe(tags).stream(),
                  Stream.of(tags.describe(settings.node())))
              .toList();
      described = tags.connection();
    }
    return tags.read(all);
  }

  @Override
  Map<String, ExpandedNodeId> nodes() {
    return settings.fields().after(Map.of("node", settings.node()));
  }

  @Override
  SourceRecord example(Tags tags) throws IOException {
    List<DataValue> values = read(tags);
    long value = Tags.whole(all.get(all.size() - 1), values.get(values.size() - 1));
    return settings
        .fields()
        .values(values)
        .record(
            "example",
            null,
            Json.object().put("quantity", 1).put("from", value).put("to", value + 1));
  }

  @Override
  public long poll(SourceContext context) throws IOException {
    long askedAt = context.clocks().wall();
    Tags tags = tags();
    List<DataValue> values = read(tags);
    Tags.Tag tag = all.get(all.size() - 1);
    long modulus = settings.modulus() == 0 ? Tags.range(tag).size() : settings.modulus();
    long value = Tags.whole(tag, values.get(values.size() - 1));
    if (settings.modulus() != 0 && (value < 0 || value >= modulus)) {
      throw new IOException(
          "%s reads %d, which does not fit the modulus %d. Correct that setting."
              .formatted(tag.name(), value, modulus));
    }
    if (counter == null) {
      counter =
          new Counter(
              context, modulus, settings.rate(), settings.poll(), settings.resets(), tagMapping);
      counter.reads(Fingerprint.shortDigest(tags.connection().written(tag.id())));
    }
    counter.take(Math.floorMod(value, modulus), settings.fields().values(values), askedAt);
    return settings.poll();
  }
}

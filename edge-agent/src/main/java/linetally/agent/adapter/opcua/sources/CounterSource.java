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
import linetally.agent.adapter.opcua.client.TotalTag;
import linetally.agent.adapter.opcua.client.UaConnection;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.client.UaServer;
import linetally.agent.adapter.spi.Connector;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.SourceSettings;
import linetally.agent.event.Json;
import linetally.agent.source.SourceContext;
import linetally.agent.source.StationTotal;
import linetally.agent.source.plc.Counter;
import linetally.agent.source.plc.PlannedResets;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.source.record.TagMapping;
import linetally.agent.support.settings.Section;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;

/** A counter tag, whose increments become events. */
public final class CounterSource extends TagSource {
  public static final List<String> KEYS =
      keys("node", "modulus", "max-rate", "poll", "resets", "reset-with");

  private static final Pattern RATE = Pattern.compile("(\\d{1,9}) ?/ ?(\\d{0,4})(s|m|min|h)");

  private final Settings settings;
  private final CounterHistory history = new CounterHistory();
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
      ExpandedNodeId node = section.get("node").as(Nodes::parse);
      Counter.Rate rate = section.get("max-rate").as(CounterSource::rate);
      long modulus = TotalTag.modulus(section);
      if (modulus != 0 && rate.goesRound(modulus, poll)) {
        throw section
            .get("modulus")
            .wrong(
                "is so small that the counter can go all the way round between two readings. Lower"
                    + " max-rate, or read a larger counter");
      }
      return new Settings(
          server,
          node,
          rate,
          modulus,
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
    CounterHistory.Since since = history.since(tags, tag, settings.poll(), askedAt);
    if (since == CounterHistory.Since.STILL_COMING) {
      return 100;
    }
    StationTotal.Reading reading =
        TotalTag.reading(tags, tag, values.get(values.size() - 1), settings.modulus());
    if (counter == null) {
      counter =
          new Counter(
              context,
              reading.modulus(),
              settings.rate(),
              settings.poll(),
              settings.resets(),
              tagMapping);
      counter.reads(reading.tag());
    }
    if (since == CounterHistory.Since.NEVER_FELL) {
      counter.neverFell();
    }
    counter.take(reading.value(), settings.fields().values(values), askedAt);
    return settings.poll();
  }

  @Override
  public void close() {
    history.close();
  }
}

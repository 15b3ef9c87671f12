package linetally.agent.adapter.opcua.sources;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import linetally.agent.adapter.opcua.client.Nodes;
import linetally.agent.adapter.opcua.client.Statuses;
import linetally.agent.adapter.opcua.client.TagCheck;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.TimeTag;
import linetally.agent.adapter.opcua.client.UaConnection;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.client.UaServer;
import linetally.agent.event.Json;
import linetally.agent.intake.SourceContext;
import linetally.agent.intake.plc.HandshakePoller;
import linetally.agent.intake.plc.Range;
import linetally.agent.intake.plc.StationTags;
import linetally.agent.intake.record.Times;
import linetally.agent.settings.Section;
import linetally.agent.spi.SharedConnections;
import linetally.agent.spi.Source;
import linetally.agent.spi.SourceSettings;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.jspecify.annotations.Nullable;

/**
 * A station that raises a sequence tag for each part. The agent reads its fields, commits, and then
 * acknowledges.
 */
public final class HandshakeSource implements Source {
  public static final List<String> KEYS =
      List.of(
          "connection",
          "sequence",
          "ack",
          "epoch",
          "time",
          "heartbeat",
          "modulus",
          "fields",
          "date-pattern",
          "time-zone");

  private static final int MAX_FIELDS = 200;
  private static final int READS = 5;

  private final UaEndpoint endpoint;
  private final Settings settings;
  private final TimeTag timeTag;
  private Runnable wake = () -> {};
  private @Nullable Station station;
  private @Nullable HandshakePoller poller;
  private long beatAt;
  private long beats;

  public record Settings(
      UaServer server,
      Map<String, ExpandedNodeId> controls,
      Map<String, ExpandedNodeId> fields,
      int modulus,
      Times times)
      implements SourceSettings {
    public static Settings read(UaServer server, Section section, ZoneId plantZone) {
      Map<String, ExpandedNodeId> controls = new HashMap<>();
      Map<String, ExpandedNodeId> fields = new LinkedHashMap<>();
      controls.put("sequence", section.get("sequence").as(Nodes::parse));
      Stream.of("ack", "epoch", "time", "heartbeat")
          .forEach(
              key -> section.find(key).ifPresent(node -> controls.put(key, node.as(Nodes::parse))));
      Section names = section.names("fields");
      names.keys().forEach(name -> fields.put(name, names.get(name).as(Nodes::parse)));
      if (fields.size() > MAX_FIELDS) {
        throw section.get("fields").wrong("may have at most " + MAX_FIELDS + " tags");
      }
      return new Settings(
          server,
          ImmutableMap.copyOf(controls),
          ImmutableMap.copyOf(fields),
          section.number("modulus", 16, 999_999_999, 0),
          new Times(section, plantZone));
    }

    @Override
    public Source open(SharedConnections shared) {
      return new HandshakeSource(this, server.endpoint(shared));
    }
  }

  private HandshakeSource(Settings settings, UaEndpoint endpoint) {
    this.settings = settings;
    this.endpoint = endpoint;
    this.timeTag = new TimeTag(settings.times());
  }

  @Override
  public void onNews(Runnable listener) {
    wake = listener;
  }

  @Override
  public List<String> check() {
    TagCheck nodes = new TagCheck(endpoint);
    settings
        .controls()
        .forEach(
            (key, node) -> {
              switch (key) {
                case "sequence" -> nodes.integer(node, false);
                case "ack" -> nodes.integer(node, true);
                case "heartbeat" -> nodes.fillable(node);
                case "time" -> nodes.time(node, timeTag);
                default -> nodes.readable(node);
              }
            });
    settings.fields().values().forEach(nodes::readable);
    return nodes.faults();
  }

  @Override
  public List<String> warnings() {
    TagCheck nodes = new TagCheck(endpoint);
    Optional.ofNullable(settings.controls().get("time"))
        .ifPresent(node -> nodes.time(node, timeTag));
    return nodes.warnings();
  }

  @Override
  public long poll(SourceContext context) throws IOException {
    UaConnection connection = endpoint.connection();
    try {
      if (station == null || !station.tags.connection().equals(connection)) {
        station = new Station(new Tags(connection, Tags.TIMEOUT));
        endpoint.watch().add(connection, station.sequence, wake);
      }
      if (poller == null) {
        poller = new HandshakePoller(context);
      }
      long pause = poller.poll(station);
      station.beat();
      return pause;
    } catch (IOException e) {
      // The PLC's program may have changed, so the tags are looked for anew.
      station = null;
      throw e;
    }
  }

  /** The station's tags in one session. */
  private final class Station implements StationTags {
    final Tags tags;
    final Tags.Tag sequence;
    final Range range;
    final Map<String, Tags.Tag> control = new HashMap<>();
    final List<Tags.Tag> numbers = new ArrayList<>();
    final List<Tags.Tag> part = new ArrayList<>();

    Station(Tags tags) throws IOException {
      this.tags = tags;
      for (Map.Entry<String, ExpandedNodeId> node : settings.controls().entrySet()) {
        control.put(node.getKey(), tags.describe(node.getValue()));
      }
      for (ExpandedNodeId node : settings.fields().values()) {
        part.add(tags.describe(node));
      }
      sequence = requireNonNull(control.get("sequence"));
      Stream.of("sequence", "ack", "epoch")
          .map(control::get)
          .filter(Objects::nonNull)
          .forEach(numbers::add);
      Optional.ofNullable(control.get("time")).ifPresent(part::add);
      Range ofType = Tags.range(sequence);
      range = settings.modulus() == 0 ? ofType : new Range(0, settings.modulus() - 1);
    }

    @Override
    public Range range() {
      return range;
    }

    @Override
    public Numbers numbers() throws IOException {
      List<DataValue> values = tags.read(numbers);
      int last = numbers.size() - 1;
      return new Numbers(
          Tags.whole(sequence, values.get(0)),
          control.containsKey("ack") ? (Long) Tags.whole(numbers.get(1), values.get(1)) : null,
          control.containsKey("epoch")
              ? identity(numbers.get(last), values.get(last), Tags::singleValue)
              : "");
    }

    @Override
    public void acknowledge(long number) throws IOException {
      write(numbers.get(1), Tags.integer(numbers.get(1), number));
    }

    /**
     * A PLC does not hold still for a read. The fields count once two reads agree, with the same
     * sequence before and after.
     */
    @Override
    public Reading part(Numbers first) throws IOException {
      Numbers before = first;
      for (int tries = 1; tries <= READS; tries++) {
        Reading one = reading(before, tags.read(part));
        Reading two = reading(before, tags.read(part));
        Numbers after = numbers();
        if (one.equals(two) && before.equals(after) && (one.fault().isEmpty() || tries == READS)) {
          return one;
        }
        before = after;
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(one.fault().isEmpty() ? 2 : 100));
      }
      throw new IOException(
          "the fields keep changing while they are read. The PLC must hold them until the part is"
              + " acknowledged.");
    }

    private Reading reading(Numbers at, List<DataValue> values) throws IOException {
      ObjectNode data = Json.object();
      String fault = "";
      int i = 0;
      for (String name : settings.fields().keySet()) {
        DataValue value = values.get(i++);
        JsonNode json = Tags.json(value.getValue().getValue());
        if (!value.getStatusCode().isGood() || json.isMissingNode()) {
          fault =
              "Its field %s has %s."
                  .formatted(
                      name,
                      json.isMissingNode()
                          ? "a type that the agent cannot read"
                          : "the status " + Statuses.name(value.getStatusCode()));
        } else {
          data.set(name, json);
        }
      }
      if (!control.containsKey("time")) {
        return new Reading(at, "", null, data, fault);
      }
      return new Reading(
          at,
          identity(part.get(i), values.get(i), TimeTag::text),
          timeTag.instant(values.get(i).getValue().getValue(), System.currentTimeMillis()),
          data,
          fault);
    }

    private String identity(
        Tags.Tag tag, DataValue value, Function<@Nullable Object, Optional<String>> reader)
        throws IOException {
      Optional<String> text = reader.apply(value.getValue().getValue());
      if (!value.getStatusCode().isGood() || text.isEmpty()) {
        throw new IOException(
            "%s has no good single value (%s), and a part's id needs it."
                .formatted(tag.name(), Statuses.name(value.getStatusCode())));
      }
      return text.get();
    }

    private void write(Tags.Tag tag, Variant value) throws IOException {
      StatusCode status = tags.write(List.of(tag), List.of(value)).get(0);
      if (!status.isGood()) {
        throw new IOException(
            "%s cannot be written (%s). Check the tag's rights."
                .formatted(tag.name(), Statuses.name(status)));
      }
    }

    /** It changes only while the source is able to take parts. */
    void beat() throws IOException {
      Tags.Tag heartbeat = control.get("heartbeat");
      if (heartbeat != null
          && (beats == 0
              || System.nanoTime() - beatAt
                  > MILLISECONDS.toNanos(HandshakePoller.POLL * 9 / 10))) {
        beatAt = System.nanoTime();
        beats++;
        write(
            heartbeat,
            heartbeat.type().builtIn() == OpcUaDataType.Boolean
                ? new Variant(beats % 2 == 1)
                : Tags.integer(heartbeat, beats % 128));
      }
    }
  }
}

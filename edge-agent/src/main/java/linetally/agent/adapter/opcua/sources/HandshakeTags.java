package linetally.agent.adapter.opcua.sources;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import linetally.agent.adapter.opcua.client.Statuses;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.TimeTag;
import linetally.agent.adapter.opcua.client.UaValues;
import linetally.agent.source.plc.FieldValues;
import linetally.agent.source.plc.Range;
import linetally.agent.source.plc.StationTags;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.jspecify.annotations.Nullable;

/** A station's tags in one session. */
final class HandshakeTags implements StationTags {
  private static final int READS = 5;

  final Tags tags;

  /** The sequence, or the request. */
  final Tags.Tag trigger;

  private final HandshakeSettings settings;
  private final boolean isBoolean;
  private final Range range;
  private final Map<String, Tags.Tag> control = new HashMap<>();
  private final List<Tags.Tag> numbers;
  private final List<Tags.Tag> part;

  HandshakeTags(Tags tags, HandshakeSettings settings) throws IOException {
    this.tags = tags;
    this.settings = settings;
    for (Map.Entry<String, ExpandedNodeId> node : settings.controls().entrySet()) {
      control.put(node.getKey(), tags.describe(node.getValue()));
    }
    part = new ArrayList<>(settings.fields().describe(tags));
    Optional.ofNullable(control.get("time")).ifPresent(part::add);
    numbers =
        Stream.of("sequence", "request", "ack", "epoch")
            .map(control::get)
            .filter(Objects::nonNull)
            .toList();
    trigger = numbers.get(0);
    isBoolean = control.containsKey("request");
    Range ofType = isBoolean ? new Range(0, 1) : Tags.range(trigger);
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
        number(trigger, values.get(0)),
        control.containsKey("ack") ? (Long) number(numbers.get(1), values.get(1)) : null,
        control.containsKey("epoch")
            ? identity(numbers.get(last), values.get(last), UaValues::singleValue)
            : "");
  }

  private long number(Tags.Tag tag, DataValue value) throws IOException {
    return !isBoolean ? Tags.whole(tag, value) : Tags.bit(tag, value) ? 1 : 0;
  }

  @Override
  public void acknowledge(long number) throws IOException {
    Tags.Tag tag = control.getOrDefault("ack", trigger);
    write(tag, isBoolean ? new Variant(number == 1) : Tags.integer(tag, number));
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
    FieldValues fields = settings.fields().values(values);
    if (!control.containsKey("time")) {
      return new Reading(at, "", null, fields.data(), fields.fault());
    }
    DataValue time = values.get(values.size() - 1);
    return new Reading(
        at,
        identity(part.get(part.size() - 1), time, TimeTag::text),
        new TimeTag(settings.times())
            .instant(time.getValue().getValue(), System.currentTimeMillis()),
        fields.data(),
        fields.fault());
  }

  private String identity(
      Tags.Tag tag, DataValue value, Function<@Nullable Object, Optional<String>> reader)
      throws IOException {
    Optional<String> text = reader.apply(value.getValue().getValue());
    if (value.getValue().getValue() instanceof Object[] && text.isEmpty()) {
      throw new IOException(
          "%s is an array, which the agent does not take as a time or an epoch. Name a DateTime, a DTL, a number or a text."
              .formatted(tag.name()));
    }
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

  /** Changes the heartbeat, if there is one. */
  void beat(long count) throws IOException {
    Tags.Tag heartbeat = control.get("heartbeat");
    if (heartbeat != null) {
      write(
          heartbeat,
          heartbeat.type().builtIn() == OpcUaDataType.Boolean
              ? new Variant(count % 2 == 1)
              : Tags.integer(heartbeat, count % 128));
    }
  }
}

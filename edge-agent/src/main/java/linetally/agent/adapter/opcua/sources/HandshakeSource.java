package linetally.agent.adapter.opcua.sources;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import linetally.agent.adapter.opcua.client.TagCheck;
import linetally.agent.adapter.opcua.client.TagSubscription;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.TimeTag;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.sources.HandshakeSettings.Style;
import linetally.agent.event.Json;
import linetally.agent.source.SourceContext;
import linetally.agent.source.plc.FieldValues;
import linetally.agent.source.plc.HandshakePoller;
import linetally.agent.source.plc.Poller;
import linetally.agent.source.plc.PulseListener;
import linetally.agent.source.plc.RequestHandshake;
import linetally.agent.source.plc.StationTags;
import linetally.agent.source.record.SourceRecord;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;

/**
 * A station that announces each part with a tag. The agent reads its fields, commits, and then
 * answers.
 */
final class HandshakeSource extends TagSource {
  private final HandshakeSettings settings;
  private final TimeTag timeTag;
  private @Nullable HandshakeTags station;
  private @Nullable TagSubscription pulses;
  private @Nullable Poller poller;
  private long beatAt;
  private long beats;

  HandshakeSource(HandshakeSettings settings, UaEndpoint endpoint) {
    super(endpoint, settings.mapping());
    this.settings = settings;
    this.timeTag = new TimeTag(settings.times());
  }

  @Override
  public boolean hasSequence() {
    return settings.style() == Style.SEQUENCE;
  }

  private TagCheck checked() {
    TagCheck nodes = new TagCheck(endpoint);
    settings
        .controls()
        .forEach(
            (key, node) -> {
              switch (key) {
                case "sequence" -> nodes.integer(node, false);
                case "request" -> nodes.bit(node, settings.style() == Style.RESET);
                case "ack" -> {
                  if (settings.style() == Style.SEQUENCE) {
                    nodes.integer(node, true);
                  } else {
                    nodes.bit(node, true);
                  }
                }
                case "heartbeat" -> nodes.fillable(node);
                case "time" -> nodes.time(node, timeTag);
                default -> nodes.readable(node);
              }
            });
    if (settings.style() == Style.PULSE) {
      nodes.subscribable(
          requireNonNull(settings.controls().get("request")), settings.server().poll());
    }
    return nodes;
  }

  @Override
  public List<String> check() {
    TagCheck nodes = checked();
    settings.fields().check(nodes);
    return nodes.faults();
  }

  @Override
  public List<String> warnings() {
    return checked().warnings();
  }

  @Override
  Map<String, ExpandedNodeId> nodes() {
    return settings.fields().after(settings.controls());
  }

  @Override
  SourceRecord example(Tags tags) throws IOException {
    HandshakeTags present = new HandshakeTags(tags, settings);
    StationTags.Reading reading = present.part(present.numbers());
    return new FieldValues(reading.data(), reading.fault())
        .record("example", reading.instant(), Json.object());
  }

  @Override
  public long poll(SourceContext context) throws IOException {
    // While there is no connection, a subscription waits for its session to be resumed.
    Tags tags = tags();
    try {
      if (station == null || !station.tags.equals(tags)) {
        if (pulses != null && !pulses.goesOnIn(tags)) {
          close();
        }
        station = open(tags);
      }
      if (poller == null) {
        poller = poller(context);
      }
      long pause = poller.poll(station);
      // It changes only while the source is able to take parts.
      if (beats == 0
          || System.nanoTime() - beatAt > MILLISECONDS.toNanos(HandshakePoller.POLL * 9 / 10)) {
        beatAt = System.nanoTime();
        station.beat(++beats);
      }
      return pause;
    } catch (TagSubscription.NoValue e) {
      throw e;
    } catch (IOException e) {
      // The PLC's program may have changed, so the tags are looked for anew.
      close();
      throw e;
    }
  }

  private HandshakeTags open(Tags tags) throws IOException {
    HandshakeTags opened = new HandshakeTags(tags, settings);
    if (settings.style() == Style.PULSE) {
      // It refuses a tag of another type.
      opened.numbers();
      pulses =
          pulses != null
              ? pulses
              : new TagSubscription(tags, opened.trigger, settings.server().poll(), wake);
    } else {
      endpoint.watch().add(tags.connection(), opened.trigger, wake);
    }
    return opened;
  }

  private Poller poller(SourceContext context) {
    return switch (settings.style()) {
      case SEQUENCE -> new HandshakePoller(context, tagMapping);
      case REQUEST_AND_ACK, RESET -> new RequestHandshake(context, tagMapping);
      case PULSE -> {
        PulseListener listener = new PulseListener(context, tagMapping);
        yield tags -> listener.poll(tags, requireNonNull(pulses));
      }
    };
  }

  @Override
  public void close() {
    station = null;
    if (pulses != null) {
      pulses.close();
      pulses = null;
    }
  }
}

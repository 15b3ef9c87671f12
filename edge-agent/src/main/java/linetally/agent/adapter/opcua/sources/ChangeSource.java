package linetally.agent.adapter.opcua.sources;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import linetally.agent.adapter.opcua.client.Nodes;
import linetally.agent.adapter.opcua.client.TagCheck;
import linetally.agent.adapter.opcua.client.TagSubscription;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.client.UaServer;
import linetally.agent.adapter.opcua.client.UaValues;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.SourceSettings;
import linetally.agent.event.Json;
import linetally.agent.source.SourceContext;
import linetally.agent.source.plc.StateListener;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.source.record.TagMapping;
import linetally.agent.support.settings.Section;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;

/** A tag such as a machine's state, whose changes become events. */
public final class ChangeSource extends TagSource {
  public static final List<String> KEYS = keys("node");

  private final Settings settings;
  private @Nullable StateListener listener;
  private @Nullable Session session;

  public record Settings(
      UaServer server, ExpandedNodeId node, FieldNodes fields, TagMapping mapping)
      implements SourceSettings {
    public static Settings read(UaServer server, Section section) {
      FieldNodes fields = FieldNodes.read(section, StateListener.OWN_FIELDS);
      return new Settings(
          server,
          section.get("node").as(Nodes::parse),
          fields,
          fields.mapping(section, StateListener.OWN_FIELDS));
    }

    @Override
    public Source open(SharedConnections shared) {
      return new ChangeSource(this, server.endpoint(shared));
    }
  }

  private record Session(
      Tags tags, List<Tags.Tag> fields, Tags.Tag node, TagSubscription subscription) {}

  private ChangeSource(Settings settings, UaEndpoint endpoint) {
    super(endpoint, settings.mapping());
    this.settings = settings;
  }

  @Override
  public List<String> check() {
    TagCheck nodes = new TagCheck(endpoint);
    nodes.readable(settings.node());
    nodes.subscribable(settings.node(), settings.server().poll());
    settings.fields().check(nodes);
    return nodes.faults();
  }

  @Override
  public List<String> warnings() {
    TagCheck nodes = new TagCheck(endpoint);
    nodes.subscribable(settings.node(), settings.server().poll());
    return nodes.warnings();
  }

  @Override
  Map<String, ExpandedNodeId> nodes() {
    return settings.fields().after(Map.of("node", settings.node()));
  }

  @Override
  SourceRecord example(Tags tags) throws IOException {
    JsonNode value =
        UaValues.json(tags.read(List.of(tags.describe(settings.node()))).get(0).getValue());
    ObjectNode data = Json.object();
    data.set("from", value);
    data.set("to", value);
    return settings
        .fields()
        .values(tags.read(settings.fields().describe(tags)))
        .record("example", Instant.now(), data.put("duration", 60));
  }

  @Override
  public long poll(SourceContext context) throws IOException {
    // While there is no connection, the subscription waits for its session to be resumed.
    Tags tags = tags();
    try {
      if (session != null
          && !session.tags().equals(tags)
          && session.subscription().goesOnIn(tags)) {
        session = new Session(tags, session.fields(), session.node(), session.subscription());
      }
      if (session == null || !session.tags().equals(tags)) {
        close();
        Tags.Tag node = tags.describe(settings.node());
        session =
            new Session(
                tags,
                settings.fields().describe(tags),
                node,
                new TagSubscription(tags, node, settings.server().poll(), wake));
      }
      if (listener == null) {
        listener = new StateListener(context, tagMapping);
      }
      Session present = session;
      return listener.poll(present.subscription(), () -> beside(present));
    } catch (TagSubscription.NoValue e) {
      throw e;
    } catch (IOException e) {
      // What was taken and not committed is inside the next subscription's gap.
      close();
      throw e;
    }
  }

  private StateListener.Beside beside(Session in) throws IOException {
    List<DataValue> values =
        in.fields().isEmpty()
            ? List.of()
            : in.tags()
                .readDated(Stream.concat(in.fields().stream(), Stream.of(in.node())).toList());
    return new StateListener.Beside(
        settings.fields().values(values),
        values.stream().limit(in.fields().size()).mapToLong(TagSubscription::stamp).max().orElse(0),
        values.isEmpty()
            ? MissingNode.getInstance()
            : UaValues.json(values.get(values.size() - 1).getValue()));
  }

  @Override
  public void close() {
    if (session != null) {
      session.subscription().close();
      session = null;
    }
  }
}

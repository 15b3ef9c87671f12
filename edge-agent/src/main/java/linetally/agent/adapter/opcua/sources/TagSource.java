package linetally.agent.adapter.opcua.sources;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.spi.Source;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.source.record.TagMapping;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;

/** What the sources that read tags have in common. */
abstract class TagSource implements Source {
  final UaEndpoint endpoint;
  final TagMapping tagMapping;
  private volatile Runnable listener = () -> {};

  /** Ends the wait for the next poll. It is always the same object. */
  final Runnable wake = () -> listener.run();

  TagSource(UaEndpoint endpoint, TagMapping tagMapping) {
    this.endpoint = endpoint;
    this.tagMapping = tagMapping;
  }

  static List<String> keys(String... own) {
    return Stream.of(List.of("connection", "fields"), List.of(own), TagMapping.KEYS)
        .flatMap(List::stream)
        .toList();
  }

  /** The tags of the present session. */
  final Tags tags() throws IOException {
    return new Tags(endpoint.connection(), Tags.TIMEOUT);
  }

  /** A record such as it would make of the tags' present values. */
  abstract SourceRecord example(Tags tags) throws IOException;

  @Override
  public final List<SourceBatch> sample(Sampling sampling) throws IOException {
    if (sampling.file() != null) {
      throw new IOException("This source reads tags, and takes no file.");
    }
    return List.of(new SourceBatch().addReading(tagMapping.apply(example(tags())), 1));
  }

  /** Every tag that it uses, by its name in the settings. */
  abstract Map<String, ExpandedNodeId> nodes();

  @Override
  public final ObjectNode values() throws IOException {
    FieldNodes all = new FieldNodes(nodes());
    Tags tags = tags();
    return all.values(tags.read(all.describe(tags))).data();
  }

  @Override
  public final Set<String> floatFields() throws IOException {
    Map<String, ExpandedNodeId> fields =
        Maps.filterKeys(nodes(), name -> name.startsWith("fields."));
    Tags tags = tags();
    Iterator<DataValue> values = tags.read(new FieldNodes(fields).describe(tags)).iterator();
    Set<String> floats = new TreeSet<>();
    for (String name : fields.keySet()) {
      Object value = values.next().getValue().getValue();
      if (value instanceof Float || value instanceof Double) {
        floats.add(name.substring("fields.".length()));
      }
    }
    return floats;
  }

  @Override
  public final boolean stationStopped() {
    return endpoint.stopped();
  }

  @Override
  public final boolean neverHas(String field) {
    return tagMapping.neverGives(field);
  }

  @Override
  public final void onNews(Runnable given) {
    listener = given;
  }
}

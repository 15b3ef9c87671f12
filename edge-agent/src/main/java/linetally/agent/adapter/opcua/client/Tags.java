package linetally.agent.adapter.opcua.client;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.LongNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import linetally.agent.event.BadEvent;
import linetally.agent.source.plc.Range;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.types.UaRequestMessageType;
import org.eclipse.milo.opcua.stack.core.types.UaResponseMessageType;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.QualifiedName;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.enumerated.TimestampsToReturn;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadValueId;
import org.eclipse.milo.opcua.stack.core.types.structured.RequestHeader;
import org.eclipse.milo.opcua.stack.core.types.structured.WriteRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.WriteResponse;
import org.eclipse.milo.opcua.stack.core.types.structured.WriteValue;
import org.jspecify.annotations.Nullable;

/** Reads and writes variables in one session. Each call blocks, within a deadline. */
public record Tags(UaConnection connection, long timeout) {
  /** For the requests of a source or a check, in milliseconds. */
  public static final long TIMEOUT = 5_000;

  /** A request that got no good answer. */
  public static final class Unanswered extends IOException {
    private static final long serialVersionUID = 1;

    /** Whether the server may have acted on it, or may still. */
    public final boolean mayHaveActed;

    Unanswered(String message, boolean mayHaveActed) {
      super(message);
      this.mayHaveActed = mayHaveActed;
    }
  }

  /** A variable, with its type. */
  public record Tag(String name, NodeId id, UaType type) {
    public void requireFillable() throws IOException {
      if (!type().canBeFilled()) {
        throw new IOException(
            name() + " has the type " + type() + ", which the agent cannot fill.");
      }
    }
  }

  /** Finds the node in this session, and reads its type. */
  public Tag describe(ExpandedNodeId node) throws IOException {
    try {
      if (connection.resolve(node).isEmpty()) {
        connection.readNamespacesAndLimits();
      }
      NodeId id = Nodes.existing(connection, node);
      List<DataValue> facts =
          readAll(List.of(ask(id, AttributeId.DataType), ask(id, AttributeId.ValueRank)));
      if (!(facts.get(0).getValue().getValue() instanceof NodeId type)) {
        throw new Nodes.Unusable(node.toParseableString() + " is not a variable");
      }
      return new Tag(
          node.toParseableString(),
          id,
          UaType.of(
              connection,
              type,
              facts.get(1).getValue().getValue() instanceof Integer rank && rank >= 0,
              0));
    } catch (Nodes.Unusable | CompletionException e) {
      throw new IOException(Statuses.cause(e) + ". Check the node ids against the server.", e);
    }
  }

  /** One attribute of a node, or null if the server does not give it. */
  public @Nullable Object attribute(NodeId id, AttributeId attribute) throws Unanswered {
    return readAll(List.of(ask(id, attribute))).get(0).getValue().getValue();
  }

  List<DataValue> attributes(NodeId id, List<AttributeId> attributes) throws Unanswered {
    return readAll(attributes.stream().map(attribute -> ask(id, attribute)).toList());
  }

  private static ReadValueId ask(NodeId id, AttributeId attribute) {
    return new ReadValueId(id, attribute.uid(), null, QualifiedName.NULL_VALUE);
  }

  /** The values, with each structure decoded as far as the server describes it. */
  public List<DataValue> read(List<Tag> tags) throws Unanswered {
    return read(tags, TimestampsToReturn.Neither);
  }

  private List<DataValue> read(List<Tag> tags, TimestampsToReturn times) throws Unanswered {
    return readAll(tags.stream().map(tag -> ask(tag.id(), AttributeId.Value)).toList(), times)
        .stream()
        .map(connection.types()::decoded)
        .toList();
  }

  /** The same, with the server's times. */
  public List<DataValue> readDated(List<Tag> tags) throws Unanswered {
    return read(tags, TimestampsToReturn.Both);
  }

  private List<DataValue> readAll(List<ReadValueId> attributes) throws Unanswered {
    return readAll(attributes, TimestampsToReturn.Neither);
  }

  private List<DataValue> readAll(List<ReadValueId> attributes, TimestampsToReturn times)
      throws Unanswered {
    List<DataValue> values = new ArrayList<>();
    for (List<ReadValueId> some : Lists.partition(attributes, connection.maxReads())) {
      // An age of 0 asks for the device's value, not the server's cached one.
      ReadValueId[] ids = some.toArray(new ReadValueId[0]);
      Collections.addAll(
          values,
          ask(
              header -> new ReadRequest(header, 0.0, times, ids),
              answer -> ((ReadResponse) answer).getResults(),
              ids.length));
    }
    return values;
  }

  /** Writes bare values: many PLCs refuse a write that has a status or a timestamp. */
  public List<StatusCode> write(List<Tag> tags, List<Variant> values) throws Unanswered {
    List<StatusCode> statuses = new ArrayList<>();
    List<WriteValue> writes = new ArrayList<>();
    for (int i = 0; i < tags.size(); i++) {
      DataValue value = DataValue.valueOnly(values.get(i));
      writes.add(new WriteValue(tags.get(i).id(), AttributeId.Value.uid(), null, value));
    }
    for (List<WriteValue> some : Lists.partition(writes, connection.maxWrites())) {
      Collections.addAll(
          statuses,
          ask(
              header -> new WriteRequest(header, some.toArray(new WriteValue[0])),
              answer -> ((WriteResponse) answer).getResults(),
              some.size()));
    }
    return statuses;
  }

  public <T> T[] ask(
      Function<RequestHeader, UaRequestMessageType> request,
      Function<UaResponseMessageType, T @Nullable []> results,
      int count)
      throws Unanswered {
    UaConnection.Reply reply = connection.send(request, results::apply, count, timeout).join();
    if (reply instanceof UaConnection.Reply.Lost lost) {
      throw new Unanswered(lost.cause() + ".", lost.sent());
    }
    if (reply instanceof UaConnection.Reply.Faulted fault) {
      throw new Unanswered(
          "the server answered a request with " + Statuses.name(fault.status()) + ".",
          Statuses.ofRequest(fault.status()).kind().mayHaveActed());
    }
    return requireNonNull(results.apply(((UaConnection.Reply.Answered) reply).response()));
  }

  /** The value of an integer tag. */
  public static long whole(Tag tag, DataValue value) throws IOException {
    if (!value.getStatusCode().isGood()
        || !(value.getValue().getValue() instanceof Number number)) {
      throw noValue(tag, value.getStatusCode());
    }
    return number.longValue();
  }

  /** The value of a Boolean tag. */
  public static boolean bit(Tag tag, DataValue value) throws IOException {
    if (tag.type().builtIn() != OpcUaDataType.Boolean || tag.type().array()) {
      throw new IOException(
          "%s is of type %s, and must be a Boolean. For a number, use sequence."
              .formatted(tag.name(), tag.type()));
    }
    if (!value.getStatusCode().isGood() || !(value.getValue().getValue() instanceof Boolean bit)) {
      throw noValue(tag, value.getStatusCode());
    }
    return bit;
  }

  static IOException noValue(Tag tag, StatusCode status) {
    return new IOException(
        "%s has no good value (%s). Check the PLC's state and the tag's rights."
            .formatted(tag.name(), Statuses.name(status)));
  }

  /** The range of an integer tag. Those of 64 bits never reach their end. */
  public static Range range(Tag tag) throws IOException {
    return switch (tag.type().array() ? OpcUaDataType.Variant : tag.type().builtIn()) {
      case Byte -> new Range(0, 255);
      case SByte -> new Range(Byte.MIN_VALUE, Byte.MAX_VALUE);
      case UInt16 -> new Range(0, 65_535);
      case Int16 -> new Range(Short.MIN_VALUE, Short.MAX_VALUE);
      case UInt32 -> new Range(0, 0xFFFF_FFFFL);
      case Int32 -> new Range(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case Int64, UInt64 -> new Range(0, Long.MAX_VALUE / 4);
      default ->
          throw new IOException(
              "%s is of type %s, and must be an integer.%s"
                  .formatted(
                      tag.name(),
                      tag.type(),
                      tag.type().builtIn() == OpcUaDataType.Boolean
                          ? " For a Boolean handshake, use request in place of sequence."
                          : ""));
    };
  }

  public static Variant integer(Tag tag, long value) throws IOException {
    try {
      return tag.type().convert(LongNode.valueOf(value), tag.name());
    } catch (BadEvent e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}

package linetally.simulator.plant;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.eclipse.milo.opcua.sdk.core.Reference;
import org.eclipse.milo.opcua.sdk.core.ValueRanks;
import org.eclipse.milo.opcua.sdk.server.ManagedNamespaceWithLifecycle;
import org.eclipse.milo.opcua.sdk.server.OpcUaServer;
import org.eclipse.milo.opcua.sdk.server.items.DataItem;
import org.eclipse.milo.opcua.sdk.server.items.MonitoredItem;
import org.eclipse.milo.opcua.sdk.server.methods.AbstractMethodInvocationHandler;
import org.eclipse.milo.opcua.sdk.server.nodes.UaFolderNode;
import org.eclipse.milo.opcua.sdk.server.nodes.UaMethodNode;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.enumerated.TimestampsToReturn;
import org.eclipse.milo.opcua.stack.core.types.structured.Argument;
import org.eclipse.milo.opcua.stack.core.types.structured.HistoryReadDetails;
import org.eclipse.milo.opcua.stack.core.types.structured.HistoryReadResult;
import org.eclipse.milo.opcua.stack.core.types.structured.HistoryReadValueId;
import org.eclipse.milo.opcua.stack.core.types.structured.WriteValue;
import org.jspecify.annotations.Nullable;

/**
 * The namespace {@code urn:plant}: the object {@code Line}, with the PLC's tags, and methods that
 * store and look up entries.
 */
final class LineNamespace extends ManagedNamespaceWithLifecycle {
  private interface Body {
    Variant run(Variant[] values) throws UaException;
  }

  private final MethodCalls calls;
  private final TagAccess tags;
  private final Monitors monitors;
  private final Map<NodeId, UaMethodNode> methods = new HashMap<>();

  LineNamespace(OpcUaServer server, MethodCalls calls, TagAccess tags, Monitors monitors) {
    super(server, "urn:plant");
    this.calls = calls;
    this.tags = tags;
    this.monitors = monitors;
    getLifecycleManager().addStartupTask(this::addNodes);
  }

  private void addNodes() {
    UaFolderNode line =
        new UaFolderNode(
            getNodeContext(),
            newNodeId("Line"),
            newQualifiedName("Line"),
            LocalizedText.english("Line")) {
          /** Milo's own search goes through all references, and would be most of a call's time. */
          @Override
          public @Nullable UaMethodNode findMethodNode(NodeId methodId) {
            return methods.get(methodId);
          }
        };
    getNodeManager().addNode(line);
    line.addReference(
        new Reference(
            line.getNodeId(), NodeIds.Organizes, NodeIds.ObjectsFolder.expanded(), false));
    tags.addNodes(getNodeContext(), line);
    Argument actionId = argument("ActionId", NodeIds.String);
    recorder(
        line,
        "Record",
        actionId,
        argument("Serial", NodeIds.String),
        argument("Quantity", NodeIds.Int32));
    recorder(
        line,
        "RecordMeasurement",
        actionId,
        argument("Count", NodeIds.Int64),
        argument("Total", NodeIds.UInt64),
        argument("Value", NodeIds.Double),
        argument("Elapsed", NodeIds.Duration),
        argument("Serial", NodeIds.String),
        argument("Text", NodeIds.String));
    method(
        line,
        "Lookup",
        new Argument[] {actionId},
        new Argument(
            "EntryIds", NodeIds.String, ValueRanks.OneDimension, null, LocalizedText.NULL_VALUE),
        values -> calls.lookUp(values[0]));
  }

  private static Argument argument(String name, NodeId type) {
    return new Argument(name, type, ValueRanks.Scalar, null, LocalizedText.NULL_VALUE);
  }

  private void recorder(UaFolderNode line, String name, Argument... inputs) {
    method(
        line,
        name,
        inputs,
        argument("EntryId", NodeIds.String),
        values -> {
          ObjectNode fields = Jsons.object();
          for (int i = 1; i < values.length; i++) {
            String field = String.valueOf(inputs[i].getName()).toLowerCase(Locale.ROOT);
            String text = String.valueOf(values[i].getValue());
            fields.set(
                field,
                values[i].getValue() instanceof Number
                    ? Jsons.parse(text)
                    : TextNode.valueOf(text));
          }
          String actionId = String.valueOf(values[0].getValue());
          return new Variant(
              calls.record(
                  new Write(actionId, fields, name + " " + actionId + " " + fields),
                  inputs.length));
        });
  }

  private void method(
      UaFolderNode line, String name, Argument[] inputs, Argument output, Body body) {
    UaMethodNode node =
        UaMethodNode.builder(getNodeContext())
            .setNodeId(newNodeId(name))
            .setBrowseName(newQualifiedName(name))
            .setDisplayName(LocalizedText.english(name))
            .build();
    node.setInputArguments(inputs);
    node.setOutputArguments(new Argument[] {output});
    node.setInvocationHandler(
        new AbstractMethodInvocationHandler(node) {
          @Override
          public Argument[] getInputArguments() {
            return inputs;
          }

          @Override
          public Argument[] getOutputArguments() {
            return new Argument[] {output};
          }

          @Override
          protected Variant[] invoke(InvocationContext context, Variant[] values)
              throws UaException {
            return new Variant[] {body.run(values)};
          }
        });
    getNodeManager().addNode(node);
    methods.put(node.getNodeId(), node);
    node.addReference(
        new Reference(node.getNodeId(), NodeIds.HasComponent, line.getNodeId().expanded(), false));
  }

  @Override
  public List<StatusCode> write(WriteContext context, List<WriteValue> values) {
    return values.stream()
        .map(
            one ->
                tags.write(
                    one,
                    one.getNodeId().getIdentifier().toString(),
                    one.getValue().getValue().getValue()))
        .toList();
  }

  @Override
  public List<HistoryReadResult> historyRead(
      HistoryReadContext context,
      HistoryReadDetails details,
      TimestampsToReturn timestamps,
      List<HistoryReadValueId> nodes) {
    return nodes.stream().map(node -> tags.history(details, node)).toList();
  }

  @Override
  public void onDataItemsCreated(List<DataItem> items) {
    for (DataItem item : items) {
      String tag = item.getReadValueId().getNodeId().getIdentifier().toString();
      if (tags.plc().names().contains(tag)) {
        monitors.add(item, tag, UnaryOperator.identity());
      }
    }
  }

  @Override
  public void onDataItemsModified(List<DataItem> items) {}

  @Override
  public void onDataItemsDeleted(List<DataItem> items) {
    monitors.remove(items);
  }

  @Override
  public void onMonitoringModeChanged(List<MonitoredItem> items) {}
}

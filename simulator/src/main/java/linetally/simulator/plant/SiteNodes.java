package linetally.simulator.plant;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.milo.opcua.sdk.core.AccessLevel;
import org.eclipse.milo.opcua.sdk.core.Reference;
import org.eclipse.milo.opcua.sdk.core.ValueRanks;
import org.eclipse.milo.opcua.sdk.server.AddressSpaceFilter;
import org.eclipse.milo.opcua.sdk.server.ManagedAddressSpaceFragmentWithLifecycle;
import org.eclipse.milo.opcua.sdk.server.OpcUaServer;
import org.eclipse.milo.opcua.sdk.server.SimpleAddressSpaceFilter;
import org.eclipse.milo.opcua.sdk.server.items.DataItem;
import org.eclipse.milo.opcua.sdk.server.items.MonitoredItem;
import org.eclipse.milo.opcua.sdk.server.methods.InvalidArgumentException;
import org.eclipse.milo.opcua.sdk.server.nodes.UaDataTypeNode;
import org.eclipse.milo.opcua.sdk.server.nodes.UaFolderNode;
import org.eclipse.milo.opcua.sdk.server.nodes.UaMethodNode;
import org.eclipse.milo.opcua.sdk.server.nodes.UaNode;
import org.eclipse.milo.opcua.sdk.server.nodes.UaObjectNode;
import org.eclipse.milo.opcua.sdk.server.nodes.UaVariableNode;
import org.eclipse.milo.opcua.sdk.server.nodes.filters.AttributeFilters;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.QualifiedName;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.enumerated.StructureType;
import org.eclipse.milo.opcua.stack.core.types.structured.Argument;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodResult;
import org.eclipse.milo.opcua.stack.core.types.structured.StructureDefinition;
import org.eclipse.milo.opcua.stack.core.types.structured.StructureField;
import org.eclipse.milo.opcua.stack.core.types.structured.WriteValue;

/** The nodes of a stations file, in the site's own namespaces, with the types that they need. */
final class SiteNodes extends ManagedAddressSpaceFragmentWithLifecycle {
  private static final String OWN = "urn:linetally:simulator:site";
  private static final String ENCODING = ".Binary";

  private interface Body {
    Variant run(Variant[] values) throws UaException;
  }

  private final Plc plc;
  private final TagTypes types;
  private final MethodCalls calls;
  private final TagAccess access;
  private final Monitors monitors;
  private final Map<NodeId, Tag> tags = new HashMap<>();

  SiteNodes(OpcUaServer server, MethodCalls calls, TagAccess access, Monitors monitors) {
    super(server);
    this.plc = access.plc();
    this.types = plc.types();
    this.calls = calls;
    this.access = access;
    this.monitors = monitors;
    getLifecycleManager().addStartupTask(this::addNodes);
  }

  @Override
  public AddressSpaceFilter getFilter() {
    return SimpleAddressSpaceFilter.create(getNodeManager()::containsNode);
  }

  private NodeId own(String name) {
    return new NodeId(getServer().getNamespaceTable().add(OWN), name);
  }

  private NodeId id(String written) {
    ExpandedNodeId id = ExpandedNodeId.parse(written);
    getServer().getNamespaceTable().add(requireNonNull(id.getNamespaceUri()));
    return id.toNodeId(getServer().getNamespaceTable()).orElseThrow();
  }

  /** The last step of its id, as a PLC names a tag. */
  private static QualifiedName name(NodeId id) {
    return new QualifiedName(
        id.getNamespaceIndex(),
        id.getIdentifier().toString().replace("\"", "").replaceFirst(".*\\.", ""));
  }

  private static LocalizedText shown(NodeId id) {
    return LocalizedText.english(name(id).getName());
  }

  private void add(UaNode node, NodeId reference, NodeId parent) {
    getNodeManager().addNode(node);
    node.addReference(new Reference(node.getNodeId(), reference, parent.expanded(), false));
  }

  private NodeId folder(NodeId id) {
    if (!getNodeManager().containsNode(id)) {
      add(
          new UaFolderNode(getNodeContext(), id, name(id), shown(id)),
          NodeIds.Organizes,
          NodeIds.ObjectsFolder);
    }
    return id;
  }

  private NodeId dataType(String type) {
    return types.isStructure(type) ? own(TagTypes.item(type)) : types.builtIn(type).getNodeId();
  }

  private static int rank(String type) {
    return TagTypes.isArray(type) ? ValueRanks.OneDimension : ValueRanks.Scalar;
  }

  private void addNodes() {
    types.structures().forEach(this::addStructure);
    plc.siteTags()
        .forEach(
            (station, all) -> all.forEach(tag -> addTag(tag, folder(own("Stations." + station)))));
    for (StationsFile.TargetSpec target : plc.site().allTargets()) {
      if (target instanceof StationsFile.Method method) {
        addMethods(method);
      }
    }
  }

  private void addStructure(String type) {
    NodeId id = own(type);
    NodeId encoding = own(type + ENCODING);
    UaDataTypeNode node =
        new UaDataTypeNode(
            getNodeContext(),
            id,
            new QualifiedName(id.getNamespaceIndex(), type),
            LocalizedText.english(type),
            LocalizedText.NULL_VALUE,
            uint(0),
            uint(0),
            false);
    node.setDataTypeDefinition(
        new StructureDefinition(
            encoding,
            NodeIds.Structure,
            StructureType.Structure,
            types.members(type).entrySet().stream()
                .map(
                    member ->
                        new StructureField(
                            member.getKey(),
                            LocalizedText.NULL_VALUE,
                            dataType(member.getValue()),
                            rank(member.getValue()),
                            null,
                            uint(0),
                            false))
                .toArray(StructureField[]::new)));
    add(node, NodeIds.HasSubtype, NodeIds.Structure);
    add(
        UaObjectNode.builder(getNodeContext())
            .setNodeId(encoding)
            .setBrowseName(new QualifiedName(0, "Default Binary"))
            .setDisplayName(LocalizedText.english("Default Binary"))
            .setTypeDefinition(NodeIds.DataTypeEncodingType)
            .build(),
        NodeIds.HasEncoding,
        id);
  }

  private void addTag(Tag tag, NodeId folder) {
    NodeId id = id(tag.name());
    UaVariableNode node =
        UaVariableNode.builder(getNodeContext())
            .setNodeId(id)
            .setBrowseName(name(id))
            .setDisplayName(shown(id))
            .setDataType(dataType(tag.type()))
            .setValueRank(rank(tag.type()))
            .setAccessLevel(AccessLevel.READ_WRITE)
            .setUserAccessLevel(AccessLevel.READ_WRITE)
            .setTypeDefinition(NodeIds.BaseDataVariableType)
            .build();
    node.getFilterChain().addLast(AttributeFilters.getValue(read -> outward(plc.read(tag.name()))));
    add(node, NodeIds.Organizes, folder);
    tags.put(id, tag);
  }

  private DataValue outward(DataValue value) {
    return value.copy(
        copy ->
            copy.setValue(
                new Variant(
                    TagTypes.withIds(
                        value.getValue().getValue(),
                        type -> own(type.getIdentifier() + ENCODING)))));
  }

  /** A value as the PLC keeps it, if it is of the type. */
  private Optional<Object> inward(String type, Variant given) {
    Object value = given.getValue();
    boolean fits =
        value != null
            && types.value(type, MissingNode.getInstance()).getClass().isInstance(value)
            && (value instanceof Object[] items ? Stream.of(items) : Stream.of(value))
                .allMatch(
                    item ->
                        !(item instanceof ExtensionObject one)
                            || one.getEncodingOrTypeId()
                                .equals(own(TagTypes.item(type) + ENCODING)));
    return fits
        ? Optional.ofNullable(TagTypes.withIds(value, id -> new NodeId(0, TagTypes.item(type))))
        : Optional.empty();
  }

  private void addMethods(StationsFile.Method spec) {
    NodeId object = folder(id(spec.object()));
    addMethod(
        object,
        id(spec.method()),
        spec.arguments(),
        "EntryId",
        "String",
        values -> {
          ObjectNode json = Jsons.object();
          for (Map.Entry<String, String> argument : spec.arguments().entrySet()) {
            Object value =
                inward(argument.getValue(), values[json.size()])
                    .orElseThrow(() -> new UaException(StatusCodes.Bad_InvalidArgument));
            json.set(argument.getKey(), types.json(argument.getValue(), value));
          }
          return new Variant(calls.record(Write.ofValues(spec.method(), json), values.length));
        });
    if (spec.lookup() != null) {
      addMethod(
          object,
          id(spec.lookup()),
          Map.of("ActionId", "String"),
          "EntryIds",
          "String[]",
          values -> calls.lookUp(values[0]));
    }
  }

  private Argument argument(String name, String type) {
    return new Argument(name, dataType(type), rank(type), null, LocalizedText.NULL_VALUE);
  }

  private void addMethod(
      NodeId object,
      NodeId id,
      Map<String, String> inputs,
      String output,
      String outputType,
      Body body) {
    UaMethodNode node =
        UaMethodNode.builder(getNodeContext())
            .setNodeId(id)
            .setBrowseName(name(id))
            .setDisplayName(shown(id))
            .build();
    node.setInputArguments(
        inputs.entrySet().stream()
            .map(input -> argument(input.getKey(), input.getValue()))
            .toArray(Argument[]::new));
    node.setOutputArguments(new Argument[] {argument(output, outputType)});
    node.setInvocationHandler(
        (context, request) -> {
          Variant[] values = requireNonNullElse(request.getInputArguments(), new Variant[0]);
          try {
            if (values.length != inputs.size()) {
              throw new UaException(
                  values.length < inputs.size()
                      ? StatusCodes.Bad_ArgumentsMissing
                      : StatusCodes.Bad_TooManyArguments);
            }
            return new CallMethodResult(
                StatusCode.GOOD, null, null, new Variant[] {body.run(values)});
          } catch (UaException e) {
            return new CallMethodResult(
                e.getStatusCode(),
                e instanceof InvalidArgumentException invalid
                    ? invalid.getInputArgumentResults()
                    : null,
                null,
                null);
          }
        });
    add(node, NodeIds.HasComponent, object);
  }

  @Override
  public List<StatusCode> write(WriteContext context, List<WriteValue> values) {
    return values.stream().map(this::write).toList();
  }

  private StatusCode write(WriteValue request) {
    Tag tag = tags.get(request.getNodeId());
    return tag == null
        ? new StatusCode(StatusCodes.Bad_NotWritable)
        : access.write(
            request, tag.name(), inward(tag.type(), request.getValue().getValue()).orElse(null));
  }

  @Override
  public void onDataItemsCreated(List<DataItem> items) {
    items.forEach(
        item ->
            Optional.ofNullable(tags.get(item.getReadValueId().getNodeId()))
                .ifPresent(tag -> monitors.add(item, tag.name(), this::outward)));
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

package linetally.simulator.plant;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.milo.opcua.sdk.core.AccessLevel;
import org.eclipse.milo.opcua.sdk.core.ValueRanks;
import org.eclipse.milo.opcua.sdk.server.nodes.UaFolderNode;
import org.eclipse.milo.opcua.sdk.server.nodes.UaNodeContext;
import org.eclipse.milo.opcua.sdk.server.nodes.UaVariableNode;
import org.eclipse.milo.opcua.sdk.server.nodes.filters.AttributeFilters;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.encoding.EncodingContext;
import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.QualifiedName;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.eclipse.milo.opcua.stack.core.types.structured.HistoryData;
import org.eclipse.milo.opcua.stack.core.types.structured.HistoryReadDetails;
import org.eclipse.milo.opcua.stack.core.types.structured.HistoryReadResult;
import org.eclipse.milo.opcua.stack.core.types.structured.HistoryReadValueId;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadRawModifiedDetails;
import org.eclipse.milo.opcua.stack.core.types.structured.WriteValue;
import org.jspecify.annotations.Nullable;

/** How the server shows the PLC's tags. It is as awkward as real ones. */
record TagAccess(Plc plc, Faults faults, TcpRelay wire, EncodingContext encoding) {
  /** Every other page of history is empty, and still has a continuation point. */
  private static final int HISTORY_PAGE = 25;

  void addNodes(UaNodeContext context, UaFolderNode line) {
    for (String tag : plc.names()) {
      Object value = plc.get(tag);
      UShort namespace = line.getNodeId().getNamespaceIndex();
      Set<AccessLevel> access =
          tag.equals("Log") ? AccessLevel.HISTORY_READ_ONLY : AccessLevel.READ_WRITE;
      UaVariableNode node =
          UaVariableNode.builder(context)
              .setNodeId(new NodeId(namespace, tag))
              .setBrowseName(new QualifiedName(namespace, tag))
              .setDisplayName(LocalizedText.english(tag))
              .setDataType(new Variant(value).getDataType().orElseThrow().getNodeId())
              .setValueRank(value instanceof Object[] ? ValueRanks.OneDimension : ValueRanks.Scalar)
              .setAccessLevel(access)
              .setUserAccessLevel(access)
              .setHistorizing(tag.equals("Log"))
              .setTypeDefinition(NodeIds.BaseDataVariableType)
              .build();
      node.getFilterChain().addLast(AttributeFilters.getValue(read -> plc.read(tag)));
      context.getNodeManager().addNode(node);
      line.addOrganizes(node);
    }
  }

  StatusCode write(WriteValue request, String tag, @Nullable Object given) {
    DataValue value = request.getValue();
    if (Stream.of(value.getSourceTime(), value.getServerTime())
            .anyMatch(time -> time != null && time.isNotNull())
        || !request.getAttributeId().equals(AttributeId.Value.uid())) {
      return new StatusCode(StatusCodes.Bad_WriteNotSupported);
    }

    Write write =
        new Write(
            "",
            Jsons.object().put("serial", tag + value.getValue().getValue()),
            tag + " " + value.getValue().getValue());
    if (faults.hit(Fault.DENY, write)) {
      return new StatusCode(StatusCodes.Bad_UserAccessDenied);
    }
    if (faults.hit(Fault.LOSE_REQUEST, write)) {
      wire.muteReplies();
      return StatusCode.GOOD;
    }
    faults.strike(Fault.ACT_LATE, write).ifPresent(rule -> Background.pause(rule.delay()));

    boolean clamps = faults.isOn(Fault.CLAMP_TAGS) && tag.equals("In.Quantity");
    StatusCode status =
        plc.write(
            tag,
            clamps && given instanceof Integer number ? (Object) Math.min(255, number) : given);
    if (faults.hit(Fault.LOSE_REPLY, write)) {
      wire.muteReplies();
    }
    return status;
  }

  HistoryReadResult history(HistoryReadDetails details, HistoryReadValueId node) {
    if (!(details instanceof ReadRawModifiedDetails range)
        || !node.getNodeId().getIdentifier().equals("Log")) {
      return new HistoryReadResult(
          new StatusCode(StatusCodes.Bad_HistoryOperationUnsupported), ByteString.NULL_VALUE, null);
    }
    if (faults.isOn(Fault.STORE_DOWN)) {
      return new HistoryReadResult(
          new StatusCode(StatusCodes.Bad_DataUnavailable), ByteString.NULL_VALUE, null);
    }
    List<DataValue> values =
        plc.history().stream()
            .filter(
                value -> {
                  long time = requireNonNull(value.getSourceTime()).getUtcTime();
                  return time >= range.getStartTime().getUtcTime()
                      && time < range.getEndTime().getUtcTime();
                })
            .toList();
    byte[] point = node.getContinuationPoint().bytesOrEmpty();
    int page = point.length == Integer.BYTES ? Math.max(0, ByteBuffer.wrap(point).getInt()) : 0;
    int from = Math.min(values.size(), page / 2 * HISTORY_PAGE);
    int to = page % 2 == 0 ? from : Math.min(values.size(), from + HISTORY_PAGE);
    return new HistoryReadResult(
        values.isEmpty() ? new StatusCode(StatusCodes.Good_NoData) : StatusCode.GOOD,
        to < values.size()
            ? ByteString.of(ByteBuffer.allocate(Integer.BYTES).putInt(page + 1).array())
            : ByteString.NULL_VALUE,
        ExtensionObject.encode(
            encoding, new HistoryData(values.subList(from, to).toArray(new DataValue[0]))));
  }
}

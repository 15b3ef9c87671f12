package linetally.agent.adapter.opcua.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.UaRuntimeException;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.QualifiedName;
import org.eclipse.milo.opcua.stack.core.types.enumerated.BrowseDirection;
import org.eclipse.milo.opcua.stack.core.types.enumerated.BrowseResultMask;
import org.eclipse.milo.opcua.stack.core.types.enumerated.TimestampsToReturn;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseResult;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadValueId;
import org.eclipse.milo.opcua.stack.core.types.structured.ReferenceDescription;

/** Node ids as the settings write them, and what a server says of its nodes. */
public final class Nodes {
  private static final int MAX_TYPE_DEPTH = 16;
  private static final int MAX_REFERENCES = 2_000;

  /** The server does not have a node as the settings describe it. */
  public static final class Unusable extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Unusable(String message) {
      super(message, null, false, false);
    }
  }

  private Nodes() {}

  /** An index is refused because it can come to mean another node when the server restarts. */
  public static ExpandedNodeId parse(String text) {
    if (text.matches("(nsu=[^;]+;)?[isgb]=.+")) {
      try {
        return ExpandedNodeId.parse(text);
      } catch (UaRuntimeException e) {
        throw new IllegalArgumentException(text + " is not a node id", e);
      }
    }
    throw new IllegalArgumentException(
        "write a node id with its namespace's URI, such as nsu=urn:plant;s=Line, because namespace"
            + " indexes change. edge-agent check and edge-agent browse print the id to paste");
  }

  static NodeId existing(UaConnection connection, ExpandedNodeId node) {
    Optional<NodeId> resolved = connection.resolve(node);
    NodeId id =
        resolved.orElseThrow(
            () -> new Unusable("the server has no namespace " + node.getNamespaceUri()));
    var kind = new ReadValueId(id, AttributeId.NodeClass.uid(), null, QualifiedName.NULL_VALUE);
    var answer = connection.client().readAsync(0, TimestampsToReturn.Neither, List.of(kind));
    DataValue[] found = requireNonNull(UaConnection.bounded(answer).getResults());
    if (!found[0].getStatusCode().isGood()) {
      throw new Unusable(
          "the server has no node %s (%s)"
              .formatted(node.toParseableString(), Statuses.name(found[0].getStatusCode())));
    }
    return id;
  }

  /** Follows a type such as a PLC's WORD, or an enumeration, up to its built-in type. */
  static OpcUaDataType builtIn(UaConnection connection, NodeId declared) {
    NodeId type = declared;
    for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
      if (type.equals(NodeIds.Enumeration)) {
        return OpcUaDataType.Int32;
      }
      if (type.equals(NodeIds.UInteger)) {
        return OpcUaDataType.UInt64;
      }
      if (OpcUaDataType.isBuiltin(type)) {
        return requireNonNull(OpcUaDataType.fromNodeId(type));
      }
      type =
          browse(connection, type, BrowseDirection.Inverse, NodeIds.HasSubtype).stream()
              .findFirst()
              .flatMap(parent -> connection.resolve(parent.getNodeId()))
              .orElse(type);
    }
    throw new Unusable(
        "the server does not say what its type " + declared.toParseableString() + " is made of");
  }

  static List<ReferenceDescription> browse(
      UaConnection connection, NodeId node, BrowseDirection direction, NodeId reference) {
    var all = uint(BrowseResultMask.All.getValue());
    var request = new BrowseDescription(node, direction, reference, true, uint(0), all);
    BrowseResult result = UaConnection.bounded(connection.client().browseAsync(request));
    List<ReferenceDescription> found = new ArrayList<>();
    for (int page = 1; ; page++) {
      Collections.addAll(
          found, requireNonNullElse(result.getReferences(), new ReferenceDescription[0]));
      if (result.getContinuationPoint().isNullOrEmpty()) {
        return found;
      }
      boolean enough = found.size() > MAX_REFERENCES || page > MAX_REFERENCES;
      var next =
          UaConnection.bounded(
              connection.client().browseNextAsync(enough, List.of(result.getContinuationPoint())));
      if (enough) {
        return found;
      }
      result = requireNonNull(next.getResults())[0];
    }
  }
}

package linetally.agent.opcua;

import static java.util.Objects.requireNonNull;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import java.util.ArrayList;
import java.util.List;
import linetally.agent.settings.Section;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.NodeIds;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.UaRuntimeException;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.QualifiedName;
import org.eclipse.milo.opcua.stack.core.types.enumerated.BrowseDirection;
import org.eclipse.milo.opcua.stack.core.types.enumerated.BrowseResultMask;
import org.eclipse.milo.opcua.stack.core.types.enumerated.TimestampsToReturn;
import org.eclipse.milo.opcua.stack.core.types.structured.Argument;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.BrowseResult;
import org.eclipse.milo.opcua.stack.core.types.structured.ReadValueId;
import org.eclipse.milo.opcua.stack.core.types.structured.ReferenceDescription;

/** A method that the settings name, and how to read its signature from the server. */
final class ServerMethod {
  private static final int MAX_TYPE_DEPTH = 16;

  private final ExpandedNodeId object;
  private final ExpandedNodeId method;

  /** The server does not have a node as the settings describe it. */
  static final class Unusable extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unusable(String message) {
      super(message, null, false, false);
    }
  }

  ServerMethod(Section section) {
    object = section.get("object").as(ServerMethod::node);
    method = section.get("method").as(ServerMethod::node);
  }

  /** An index is refused because it can come to mean another node when the server restarts. */
  static ExpandedNodeId node(String text) {
    if (text.matches("(nsu=[^;]+;)?[isgb]=.+")) {
      try {
        return ExpandedNodeId.parse(text);
      } catch (UaRuntimeException e) {
        throw new IllegalArgumentException(text + " is not a node id", e);
      }
    }
    throw new IllegalArgumentException(
        "write a node id with its namespace's URI, such as nsu=urn:plant;s=Line, because namespace"
            + " indexes change");
  }

  /** Blocks, within a deadline. */
  Signature read(UaConnection connection) {
    connection.readNamespacesAndLimits();
    NodeId objectId = existing(connection, object);
    NodeId methodId = existing(connection, method);
    List<ReferenceDescription> properties =
        browse(connection, methodId, BrowseDirection.Forward, NodeIds.HasProperty);
    return new Signature(
        objectId,
        methodId,
        parameters(connection, properties, "InputArguments"),
        parameters(connection, properties, "OutputArguments"));
  }

  static NodeId existing(UaConnection connection, ExpandedNodeId node) {
    NodeId id =
        connection
            .resolve(node)
            .orElseThrow(
                () -> new Unusable("the server has no namespace " + node.getNamespaceUri()));
    DataValue[] found =
        requireNonNull(
            UaConnection.bounded(
                    connection
                        .client()
                        .readAsync(
                            0,
                            TimestampsToReturn.Neither,
                            List.of(
                                new ReadValueId(
                                    id,
                                    AttributeId.NodeClass.uid(),
                                    null,
                                    QualifiedName.NULL_VALUE))))
                .getResults());
    if (!found[0].getStatusCode().isGood()) {
      throw new Unusable(
          "the server has no node %s (%s)"
              .formatted(node.toParseableString(), Statuses.name(found[0].getStatusCode())));
    }
    return id;
  }

  private static List<Signature.Parameter> parameters(
      UaConnection connection, List<ReferenceDescription> properties, String name) {
    List<Signature.Parameter> all = new ArrayList<>();
    for (ReferenceDescription property : properties) {
      if (name.equals(property.getBrowseName().getName())) {
        DataValue value =
            UaConnection.bounded(
                    connection
                        .client()
                        .readValuesAsync(
                            0,
                            TimestampsToReturn.Neither,
                            List.of(connection.resolve(property.getNodeId()).orElseThrow())))
                .get(0);
        if (!value.getStatusCode().isGood()) {
          throw new Unusable(
              "the method's %s cannot be read (%s)"
                  .formatted(name, Statuses.name(value.getStatusCode())));
        }
        for (Object item :
            value.getValue().getValue() instanceof Object[] items ? items : new Object[0]) {
          Argument argument =
              (Argument)
                  (item instanceof ExtensionObject encoded
                      ? encoded.decode(connection.client().getStaticEncodingContext())
                      : item);
          all.add(
              new Signature.Parameter(
                  String.valueOf(argument.getName()),
                  new UaType(
                      builtIn(connection, argument.getDataType()), argument.getValueRank() >= 0)));
        }
      }
    }
    return all;
  }

  /**
   * Follows a type such as a PLC's WORD, or an enumeration, up to the built-in type that encodes
   * it.
   */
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

  private static List<ReferenceDescription> browse(
      UaConnection connection, NodeId node, BrowseDirection direction, NodeId reference) {
    BrowseResult result =
        UaConnection.bounded(
            connection
                .client()
                .browseAsync(
                    new BrowseDescription(
                        node,
                        direction,
                        reference,
                        true,
                        uint(0),
                        uint(BrowseResultMask.All.getValue()))));
    return result.getReferences() == null ? List.of() : List.of(result.getReferences());
  }

  String name() {
    return method.toParseableString();
  }

  @Override
  public String toString() {
    return object.toParseableString() + " " + name();
  }
}

package linetally.agent.adapter.opcua.client;

import java.time.ZoneId;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.eclipse.milo.opcua.sdk.client.OpcUaClient;
import org.eclipse.milo.opcua.sdk.client.typetree.DataTypeManagerFactory;
import org.eclipse.milo.opcua.sdk.client.typetree.DataTypeTreeFactory;
import org.eclipse.milo.opcua.sdk.core.typetree.DataTypeTree;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.encoding.EncodingContext;
import org.eclipse.milo.opcua.stack.core.types.UaStructuredType;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.Matrix;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.slf4j.LoggerFactory;

/** The types that one session's server defines, which are read when they are first needed. */
public final class UaTypes {
  private final OpcUaClient client;
  private final ZoneId zone;

  UaTypes(OpcUaClient client, ZoneId zone) {
    this.client = client;
    this.zone = zone;
    // A PLC can have thousands of types, and a source uses a few.
    client.setDataTypeTreeFactory(DataTypeTreeFactory.lazy());
    client.setDynamicDataTypeManagerFactory(DataTypeManagerFactory.lazy());
  }

  /** That of the times in its structures. */
  ZoneId zone() {
    return zone;
  }

  /** The server's types. Asking it about one blocks the first time, within a deadline. */
  DataTypeTree tree() {
    try {
      return client.getDataTypeTree();
    } catch (UaException e) {
      throw new CompletionException(e);
    }
  }

  /** The same for their codecs. */
  EncodingContext encoding() {
    try {
      return client.getDynamicEncodingContext();
    } catch (UaException e) {
      throw new CompletionException(e);
    }
  }

  /** A structure that cannot be decoded stays as it is. */
  public DataValue decoded(DataValue value) {
    Object given = value.getValue().getValue();
    UnaryOperator<Object> decode =
        item -> item instanceof ExtensionObject encoded ? encoded.decode(encoding()) : item;
    try {
      Object plain =
          given instanceof ExtensionObject
              ? decode.apply(given)
              : given instanceof ExtensionObject[] all
                  ? Stream.of(all).map(decode).toArray(UaStructuredType[]::new)
                  : given instanceof Matrix matrix
                          && matrix.getElements() instanceof ExtensionObject[]
                      ? matrix.transform(
                          decode, UaStructuredType.class, OpcUaDataType.ExtensionObject)
                      : null;
      return plain == null ? value : value.copy(copy -> copy.setValue(new Variant(plain)));
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(UaTypes.class).debug("A structure cannot be decoded", e);
      return value;
    }
  }
}

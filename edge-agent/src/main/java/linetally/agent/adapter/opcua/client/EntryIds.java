package linetally.agent.adapter.opcua.client;

import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;
import linetally.agent.adapter.common.EntryId;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.jspecify.annotations.Nullable;

/** What counts as an entry's id in a method's output. */
public final class EntryIds {
  public static final Set<OpcUaDataType> TYPES =
      EnumSet.of(
          OpcUaDataType.String,
          OpcUaDataType.Guid,
          OpcUaDataType.Int16,
          OpcUaDataType.UInt16,
          OpcUaDataType.Int32,
          OpcUaDataType.UInt32,
          OpcUaDataType.Int64,
          OpcUaDataType.UInt64);

  private EntryIds() {}

  /** See {@link EntryId}. */
  public static @Nullable String of(@Nullable Object value) {
    return value instanceof String || value instanceof Number || value instanceof UUID
        ? EntryId.of(value.toString())
        : null;
  }
}

package linetally.agent.adapter.opcua.client;

import com.google.common.base.Ascii;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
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

  private static final Pattern NONE = Pattern.compile("[0-]*|-\\d+");

  private EntryIds() {}

  /** A PLC leaves an unused output or place empty, zero or -1. Those name no entry. */
  public static @Nullable String of(@Nullable Object value) {
    String text =
        value instanceof String || value instanceof Number || value instanceof UUID
            ? value.toString().strip()
            : "";
    return NONE.matcher(text).matches() ? null : Ascii.truncate(text, 200, "...");
  }
}

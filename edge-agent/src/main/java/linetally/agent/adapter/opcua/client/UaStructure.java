package linetally.agent.adapter.opcua.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import org.eclipse.milo.opcua.sdk.core.types.DynamicEnumType;
import org.eclipse.milo.opcua.sdk.core.types.DynamicStructType;
import org.eclipse.milo.opcua.sdk.core.types.DynamicUnionType;
import org.eclipse.milo.opcua.sdk.core.typetree.DataType;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.types.UaStructuredType;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.enumerated.StructureType;
import org.eclipse.milo.opcua.stack.core.types.structured.StructureDefinition;
import org.eclipse.milo.opcua.stack.core.types.structured.StructureField;
import org.jspecify.annotations.Nullable;

/** A structure as its server defines it, to be filled from JSON. */
public final class UaStructure {
  private static final int MAX_DEPTH = 16;

  /** The enumeration is that of a member that has one. */
  private record Member(
      UaType type, boolean optional, long maxLength, @Nullable DataType enumeration) {}

  private final DataType type;
  private final boolean union;
  private final Map<String, Member> members = new LinkedHashMap<>();
  private final UaConnection connection;

  private UaStructure(
      UaConnection connection, DataType type, StructureDefinition definition, int depth) {
    this.connection = connection;
    this.type = type;
    this.union = definition.getStructureType() == StructureType.Union;
    for (StructureField field : requireNonNullElse(definition.getFields(), new StructureField[0])) {
      NodeId id = field.getDataType();
      DataType enumeration =
          connection.types().tree().isEnumType(id)
              ? connection.types().tree().getDataType(id)
              : null;
      members.put(
          String.valueOf(field.getName()),
          new Member(
              field.getValueRank() > 1
                  ? new UaType(OpcUaDataType.DataValue, true)
                  : UaType.of(connection, id, field.getValueRank() >= 0, depth + 1),
              field.getIsOptional()
                  && definition.getStructureType() == StructureType.StructureWithOptionalFields,
              field.getMaxStringLength() == null ? 0 : field.getMaxStringLength().longValue(),
              enumeration));
    }
  }

  /** Reads its definition, if the server has one. It blocks, within a deadline. */
  static @Nullable UaStructure of(UaConnection connection, NodeId id, int depth) {
    DataType type =
        depth > MAX_DEPTH || id.getNamespaceIndex().intValue() == 0
            ? null
            : connection.types().tree().getDataType(id);
    // Asking for the codec now means that filling it asks the server nothing.
    return type != null
            && type.getDataTypeDefinition() instanceof StructureDefinition definition
            && connection.types().encoding().getDataTypeManager().getCodec(id) != null
        ? new UaStructure(connection, type, definition, depth)
        : null;
  }

  boolean canBeFilled() {
    return members.values().stream()
        .allMatch(member -> member.optional() || member.type().canBeFilled());
  }

  /**
   * Fills it from an object with the same members or, if it is a time, from a text.
   *
   * @param name what to call it in a message
   */
  UaStructuredType fill(JsonNode given, String name) throws BadEvent {
    JsonNode value =
        given.isTextual() && TimeStructure.fits(members.keySet())
            ? TimeStructure.write(members.keySet(), given.textValue(), connection.types().zone())
            : given;
    if (!value.isObject() || (union && value.size() != 1)) {
      throw new IllegalArgumentException();
    }
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      if (!members.containsKey(field.getKey())) {
        throw BadEvent.unfit(
            "The value for %s has the member %s, and the server's type %s has only %s."
                .formatted(
                    name, Json.quoted(TextNode.valueOf(field.getKey())), this, members.keySet()));
      }
    }
    LinkedHashMap<String, Object> filled = new LinkedHashMap<>();
    for (Map.Entry<String, Member> member : members.entrySet()) {
      JsonNode own = value.path(member.getKey());
      if (!((union && own.isMissingNode())
          || (member.getValue().optional() && (own.isMissingNode() || own.isNull())))) {
        filled.put(
            member.getKey(),
            member(member.getValue(), own, "the member " + member.getKey() + " of " + name));
      }
    }
    return union
        ? new DynamicUnionType(
            type,
            filled.entrySet().stream()
                .map(one -> new DynamicUnionType.UnionValue(one.getKey(), one.getValue()))
                .findFirst()
                .orElseThrow())
        : new DynamicStructType(type, filled);
  }

  private static Object member(Member member, JsonNode value, String name) throws BadEvent {
    Object converted = member.type().value(value, name);
    if (converted instanceof String text
        && member.maxLength() > 0
        && text.length() > member.maxLength()) {
      throw BadEvent.unfit(
          "The value %s for %s is longer than the server's %d characters."
              .formatted(Json.quoted(value), name, member.maxLength()));
    }
    DataType enumeration = member.enumeration();
    if (enumeration != null) {
      return converted instanceof Integer[] all
          ? Stream.of(all)
              .map(one -> new DynamicEnumType(enumeration, one))
              .toArray(DynamicEnumType[]::new)
          : new DynamicEnumType(enumeration, (Integer) converted);
    }
    return member.type().builtIn() == OpcUaDataType.Variant && !member.type().array()
        ? new Variant(converted)
        : converted;
  }

  /** A filled one, or an array of them, as it goes on the wire. */
  Object encoded(Object filled) {
    return filled instanceof UaStructuredType[] all
        ? ExtensionObject.encodeArray(connection.types().encoding(), all)
        : ExtensionObject.encode(connection.types().encoding(), (UaStructuredType) filled);
  }

  @Override
  public String toString() {
    return String.valueOf(type.getBrowseName().getName());
  }
}

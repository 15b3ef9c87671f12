package linetally.agent.adapter.opcua.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import linetally.agent.event.Json;
import org.eclipse.milo.opcua.sdk.core.types.DynamicOptionSetType;
import org.eclipse.milo.opcua.sdk.core.types.DynamicStructType;
import org.eclipse.milo.opcua.sdk.core.types.DynamicUnionType;
import org.eclipse.milo.opcua.stack.core.types.UaEnumeratedType;
import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.Matrix;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.structured.EUInformation;
import org.eclipse.milo.opcua.stack.core.types.structured.Range;
import org.jspecify.annotations.Nullable;

/** A server's values as JSON. */
public final class UaValues {
  private UaValues() {}

  /** A value that can be part of an id. */
  public static Optional<String> singleValue(@Nullable Object value) {
    return Optional.of(json(value))
        .filter(json -> json.isValueNode() && !json.isNull())
        .map(JsonNode::asText)
        .filter(text -> text.length() <= 80);
  }

  /** A server's value as JSON, with every digit. It is missing if it has no such form. */
  public static JsonNode json(@Nullable Object given) {
    Object value = unwrapped(given);
    if (value == null) {
      return NullNode.getInstance();
    }
    if (value instanceof Map<?, ?> members) {
      return structure(members);
    }
    if (value instanceof Object[] items) {
      List<JsonNode> all = Arrays.stream(items).map(UaValues::json).toList();
      return all.stream().anyMatch(JsonNode::isMissingNode)
          ? MissingNode.getInstance()
          : Json.MAPPER.createArrayNode().addAll(all);
    }
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return DecimalNode.valueOf(new BigDecimal(number.toString()));
    }
    if (value instanceof Boolean flag) {
      return BooleanNode.valueOf(flag);
    }
    if (value instanceof DateTime time) {
      return TextNode.valueOf(time.getJavaInstant().toString());
    }
    if (value instanceof ByteString bytes) {
      return TextNode.valueOf(Base64.getEncoder().encodeToString(bytes.bytesOrEmpty()));
    }
    if (value instanceof LocalizedText text) {
      return json(text.getText());
    }
    // A PLC pads its strings with spaces, or ends them with a NUL, behind which old characters
    // stay.
    return value instanceof String || value instanceof UUID || value instanceof Number
        ? TextNode.valueOf(
            CharMatcher.is(' ')
                .trimTrailingFrom(Splitter.on('\0').split(value.toString()).iterator().next()))
        : MissingNode.getInstance();
  }

  private static JsonNode structure(Map<?, ?> members) {
    Optional<LocalDateTime> time = TimeStructure.read(members);
    if (time.isPresent()) {
      return TextNode.valueOf(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time.get()));
    }
    ObjectNode object = Json.object();
    members.forEach((name, member) -> object.set(name.toString(), json(member)));
    return object.valueStream().anyMatch(JsonNode::isMissingNode)
        ? MissingNode.getInstance()
        : object;
  }

  /** What a value that only wraps another has inside, or else the value. */
  private static @Nullable Object unwrapped(@Nullable Object value) {
    if (value instanceof Variant variant) {
      return unwrapped(variant.getValue());
    }
    if (value instanceof Matrix matrix) {
      return matrix.isNull() ? null : matrix.nestedArrayValue();
    }
    if (value instanceof UaEnumeratedType constant) {
      return constant.getValue();
    }
    if (value instanceof DynamicOptionSetType options) {
      return options.getValue();
    }
    if (value instanceof StatusCode status) {
      return Statuses.name(status);
    }
    if (value instanceof DynamicUnionType union) {
      return union
          .getValue()
          .map(chosen -> Collections.singletonMap(chosen.fieldName(), chosen.fieldValue()))
          .orElse(null);
    }
    if (value instanceof EUInformation unit) {
      return ImmutableMap.of("UnitId", unit.getUnitId(), "DisplayName", unit.getDisplayName());
    }
    if (value instanceof Range range) {
      return ImmutableMap.of("Low", range.getLow(), "High", range.getHigh());
    }
    return value instanceof DynamicStructType structure ? structure.getMembers() : value;
  }
}

package linetally.agent.adapter.opcua.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Base64;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.event.Template;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.types.UaStructuredType;
import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UByte;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UInteger;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.ULong;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.jspecify.annotations.Nullable;

/**
 * The type of a value on the server. A JSON value is converted to it exactly, or not at all.
 *
 * @param builtIn {@code Variant} if the server takes any type
 * @param structure if it is one that the server defines
 */
public record UaType(OpcUaDataType builtIn, boolean array, @Nullable UaStructure structure) {
  private static final Set<OpcUaDataType> SUPPORTED =
      EnumSet.complementOf(
          EnumSet.of(
              OpcUaDataType.XmlElement,
              OpcUaDataType.NodeId,
              OpcUaDataType.ExpandedNodeId,
              OpcUaDataType.StatusCode,
              OpcUaDataType.QualifiedName,
              OpcUaDataType.ExtensionObject,
              OpcUaDataType.DataValue,
              OpcUaDataType.DiagnosticInfo));

  /** A number in a string counts only if nothing, such as a leading zero, would be lost. */
  private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d{0,40})(\\.\\d{1,40})?");

  private static final Instant FIRST_TIME = Instant.parse("1601-01-01T00:00:00Z");
  private static final Instant LAST_TIME = Instant.parse("9999-12-31T23:59:59Z");

  public UaType(OpcUaDataType builtIn, boolean array) {
    this(builtIn, array, null);
  }

  /** Asks the server what one of its types is made of. It blocks, within a deadline. */
  static UaType of(UaConnection connection, NodeId declared, boolean array, int depth) {
    OpcUaDataType builtIn = Nodes.builtIn(connection, declared);
    return new UaType(
        builtIn,
        array,
        builtIn == OpcUaDataType.ExtensionObject
            ? UaStructure.of(connection, declared, depth)
            : null);
  }

  public boolean canBeFilled() {
    return structure == null ? SUPPORTED.contains(builtIn) : structure.canBeFilled();
  }

  /**
   * Converts a value.
   *
   * @param name what to call it in a message
   */
  public Variant convert(JsonNode value, String name) throws BadEvent {
    Object converted = value(value, name);
    return new Variant(structure == null ? converted : structure.encoded(converted));
  }

  Object value(JsonNode value, String name) throws BadEvent {
    try {
      if (!array) {
        return structure == null ? scalar(builtIn, value) : structure.fill(value, name);
      }
      if (!value.isArray()) {
        throw new IllegalArgumentException();
      }
      Object items =
          Array.newInstance(
              structure == null ? builtIn.getBackingClass() : UaStructuredType.class, value.size());
      for (int i = 0; i < value.size(); i++) {
        Object item =
            structure == null ? scalar(builtIn, value.get(i)) : structure.fill(value.get(i), name);
        Array.set(items, i, builtIn == OpcUaDataType.Variant ? new Variant(item) : item);
      }
      return items;
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw BadEvent.unfit(
          "The value %s for %s does not fit the server's type %s exactly."
              .formatted(Json.quoted(value), name, this));
    }
  }

  private static Object scalar(OpcUaDataType type, JsonNode value) {
    if (value instanceof Template.Absent && type == OpcUaDataType.String) {
      return "";
    }
    if (value.isNull() || value.isMissingNode()) {
      throw new IllegalArgumentException();
    }
    return switch (type) {
      case Boolean -> {
        if (!value.isBoolean()) {
          throw new IllegalArgumentException();
        }
        yield value.booleanValue();
      }
      case SByte -> number(value).byteValueExact();
      case Int16 -> number(value).shortValueExact();
      case Int32 -> number(value).intValueExact();
      case Int64 -> number(value).longValueExact();
      case Byte -> UByte.valueOf(number(value).longValueExact());
      case UInt16 -> UShort.valueOf(number(value).intValueExact());
      case UInt32 -> UInteger.valueOf(number(value).longValueExact());
      case UInt64 -> ULong.valueOf(number(value).toBigIntegerExact());
      case Float -> (float) keepsDigits(number(value), number(value).floatValue());
      case Double -> keepsDigits(number(value), number(value).doubleValue());
      case String -> Json.text(value);
      case LocalizedText -> new LocalizedText(Json.text(value));
      case DateTime -> time(OffsetDateTime.parse(value.asText()).toInstant());
      case Guid -> guid(value.asText());
      case ByteString ->
          ByteString.of(Base64.getDecoder().decode(value.isTextual() ? value.textValue() : "?"));
      case Variant -> scalar(natural(value), value);
      default -> throw new IllegalArgumentException();
    };
  }

  private static OpcUaDataType natural(JsonNode value) {
    if (value.isIntegralNumber()) {
      return value.canConvertToLong() ? OpcUaDataType.Int64 : OpcUaDataType.UInt64;
    }
    return value.isNumber()
        ? OpcUaDataType.Double
        : value.isBoolean() ? OpcUaDataType.Boolean : OpcUaDataType.String;
  }

  private static BigDecimal number(JsonNode value) {
    if (value.isNumber()) {
      return value.decimalValue();
    }
    if (!NUMBER.matcher(value.asText()).matches()) {
      throw new IllegalArgumentException();
    }
    return new BigDecimal(value.asText());
  }

  /** A binary fraction is never 0.1. It is exact enough if it reads back with every digit given. */
  private static double keepsDigits(BigDecimal given, double nearest) {
    int digits = given.scale() > 0 ? given.stripTrailingZeros().precision() : given.precision();
    if (new BigDecimal(nearest).round(new MathContext(digits)).compareTo(given) != 0) {
      throw new ArithmeticException();
    }
    return nearest;
  }

  private static DateTime time(Instant time) {
    if (time.isBefore(FIRST_TIME) || time.isAfter(LAST_TIME)) {
      throw new IllegalArgumentException();
    }
    return new DateTime(time);
  }

  private static UUID guid(String text) {
    UUID guid = UUID.fromString(text);
    if (!guid.toString().equalsIgnoreCase(text)) {
      throw new IllegalArgumentException();
    }
    return guid;
  }

  @Override
  public String toString() {
    return (structure == null ? builtIn : structure) + (array ? "[]" : "");
  }
}

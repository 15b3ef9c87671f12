package linetally.simulator.plant;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.milo.opcua.stack.core.OpcUaDataType;
import org.eclipse.milo.opcua.stack.core.encoding.DefaultEncodingContext;
import org.eclipse.milo.opcua.stack.core.encoding.binary.OpcUaBinaryDecoder;
import org.eclipse.milo.opcua.stack.core.encoding.binary.OpcUaBinaryEncoder;
import org.eclipse.milo.opcua.stack.core.types.builtin.ByteString;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExtensionObject;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UByte;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UInteger;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.ULong;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.jspecify.annotations.Nullable;

/**
 * The types of a PLC's tags, by name, and their values from JSON and back. A structure's value is
 * its binary form, under an id that has the type's name.
 */
final class TagTypes {
  private static final int MAX_DEPTH = 16;
  private static final String DATE_AND_TIME = "DATE_AND_TIME";
  private static final List<OpcUaDataType> PLAIN =
      List.of(
          OpcUaDataType.Boolean,
          OpcUaDataType.SByte,
          OpcUaDataType.Byte,
          OpcUaDataType.Int16,
          OpcUaDataType.UInt16,
          OpcUaDataType.Int32,
          OpcUaDataType.UInt32,
          OpcUaDataType.Int64,
          OpcUaDataType.UInt64,
          OpcUaDataType.Float,
          OpcUaDataType.Double,
          OpcUaDataType.String,
          OpcUaDataType.DateTime);

  private final Map<String, Map<String, String>> structures = new LinkedHashMap<>();
  private final ZoneId zone;

  /**
   * Takes the structures.
   *
   * @throws IllegalArgumentException if one has an unknown type, or itself, as a member
   */
  TagTypes(Map<String, Map<String, String>> given, ZoneId zone) {
    this.zone = zone;
    Map<String, String> dtl = new LinkedHashMap<>();
    dtl.put("YEAR", "UInt16");
    List.of("MONTH", "DAY", "WEEKDAY", "HOUR", "MINUTE", "SECOND")
        .forEach(member -> dtl.put(member, "Byte"));
    dtl.put("NANOSECOND", "UInt32");
    structures.put("DTL", dtl);
    structures.putAll(given);
    structures.keySet().forEach(name -> check(name, 0));
  }

  private void check(String type, int depth) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "the type " + type + " is nested in itself, or too deeply");
    }
    if (isStructure(type)) {
      members(type).values().forEach(member -> check(member, depth + 1));
    } else {
      builtIn(type);
    }
  }

  Set<String> structures() {
    return structures.keySet();
  }

  Map<String, String> members(String type) {
    return requireNonNull(structures.get(item(type)));
  }

  boolean isStructure(String type) {
    return structures.containsKey(item(type));
  }

  static boolean isArray(String type) {
    return type.endsWith("[]") || type.equalsIgnoreCase(DATE_AND_TIME);
  }

  /** The type of an array's items, or else the type. */
  static String item(String type) {
    return type.equalsIgnoreCase(DATE_AND_TIME) ? "Byte" : type.replaceFirst("\\[]$", "");
  }

  OpcUaDataType builtIn(String type) {
    return PLAIN.stream()
        .filter(one -> one.name().equalsIgnoreCase(item(type)))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "there is no type %s. The types are %s, %s and %s"
                        .formatted(type, PLAIN, DATE_AND_TIME, structures.keySet())));
  }

  /**
   * The value for a tag. A missing node gives what a PLC has before anything is written.
   *
   * @throws IllegalArgumentException if it does not fit
   */
  Object value(String type, JsonNode given) {
    try {
      JsonNode json = given.isTextual() ? asTime(type, given) : given;
      if (!isArray(type)) {
        return scalar(type, json);
      }
      int size = type.equalsIgnoreCase(DATE_AND_TIME) ? 8 : json.size();
      Object[] items =
          (Object[])
              Array.newInstance(
                  isStructure(type) ? ExtensionObject.class : builtIn(type).getBackingClass(),
                  size);
      Arrays.setAll(items, i -> scalar(item(type), json.path(i)));
      return items;
    } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
      throw new IllegalArgumentException(
          "the value " + given + " does not fit the type " + type, e);
    }
  }

  /** A DTL or a DATE_AND_TIME from the text of a time. */
  private JsonNode asTime(String type, JsonNode text) {
    if (!type.equals("DTL") && !type.equalsIgnoreCase(DATE_AND_TIME)) {
      return text;
    }
    ZonedDateTime time = OffsetDateTime.parse(text.textValue()).atZoneSameInstant(zone);
    int weekday = time.getDayOfWeek().getValue() % 7 + 1;
    if (type.equals("DTL")) {
      return Jsons.object()
          .put("YEAR", time.getYear())
          .put("MONTH", time.getMonthValue())
          .put("DAY", time.getDayOfMonth())
          .put("WEEKDAY", weekday)
          .put("HOUR", time.getHour())
          .put("MINUTE", time.getMinute())
          .put("SECOND", time.getSecond())
          .put("NANOSECOND", time.getNano());
    }
    ArrayNode bytes = Jsons.MAPPER.createArrayNode();
    for (byte digits :
        HexFormat.of()
            .parseHex(
                DateTimeFormatter.ofPattern("yyMMddHHmmssSSS", Locale.ROOT).format(time)
                    + weekday)) {
      bytes.add(digits & 0xFF);
    }
    return bytes;
  }

  private Object scalar(String type, JsonNode json) {
    if (isStructure(type)) {
      json.fieldNames()
          .forEachRemaining(
              name -> {
                if (!members(type).containsKey(name)) {
                  throw new IllegalArgumentException("the type " + type + " has no member " + name);
                }
              });
      ByteBuf body = Unpooled.buffer();
      members(type).forEach((name, member) -> encode(member, value(member, json.path(name)), body));
      return ExtensionObject.of(ByteString.of(ByteBufUtil.getBytes(body)), new NodeId(0, type));
    }
    String text = json.asText();
    Supplier<BigDecimal> number = () -> new BigDecimal(text.isEmpty() ? "0" : text);
    return switch (builtIn(type)) {
      case Boolean -> text.equalsIgnoreCase("true") || text.equals("1");
      case SByte -> number.get().byteValueExact();
      case Byte -> UByte.valueOf(number.get().longValueExact());
      case Int16 -> number.get().shortValueExact();
      case UInt16 -> UShort.valueOf(number.get().intValueExact());
      case Int32 -> number.get().intValueExact();
      case UInt32 -> UInteger.valueOf(number.get().longValueExact());
      case Int64 -> number.get().longValueExact();
      case UInt64 -> ULong.valueOf(number.get().toBigIntegerExact());
      case Float -> number.get().floatValue();
      case Double -> number.get().doubleValue();
      case DateTime ->
          text.isEmpty()
              ? DateTime.MIN_VALUE
              : new DateTime(OffsetDateTime.parse(text).toInstant());
      default -> text;
    };
  }

  /**
   * In a structure, a member is what a Variant would be without its first byte. See Part 6, 5.2.6.
   */
  private void encode(String type, Object value, ByteBuf into) {
    if (!isStructure(type)) {
      ByteBuf variant = Unpooled.buffer();
      new OpcUaBinaryEncoder(DefaultEncodingContext.INSTANCE)
          .setBuffer(variant)
          .encodeVariant(new Variant(value));
      into.writeBytes(variant.skipBytes(1));
    } else if (value instanceof ExtensionObject[] items) {
      into.writeIntLE(items.length);
      Stream.of(items).forEach(one -> encode(type, one, into));
    } else {
      into.writeBytes(((ByteString) ((ExtensionObject) value).getBody()).bytesOrEmpty());
    }
  }

  private JsonNode decode(String type, ByteBuf from) {
    if (!isStructure(type)) {
      // The byte before has been read, or is the spare one in front.
      from.readerIndex(from.readerIndex() - 1)
          .setByte(from.readerIndex(), builtIn(type).getTypeId() | (isArray(type) ? 0x80 : 0));
      return json(
          type,
          new OpcUaBinaryDecoder(DefaultEncodingContext.INSTANCE)
              .setBuffer(from)
              .decodeVariant()
              .getValue());
    }
    if (isArray(type)) {
      ArrayNode items = Jsons.MAPPER.createArrayNode();
      IntStream.range(0, Math.min(from.readIntLE(), 65_536))
          .forEach(i -> items.add(decode(item(type), from)));
      return items;
    }
    ObjectNode object = Jsons.object();
    members(type).forEach((name, member) -> object.set(name, decode(member, from)));
    return object;
  }

  JsonNode json(String type, @Nullable Object value) {
    if (value instanceof Object[] items) {
      return Jsons.MAPPER
          .createArrayNode()
          .addAll(Stream.of(items).map(one -> json(item(type), one)).toList());
    }
    if (value instanceof ExtensionObject structure) {
      return decode(
          type,
          Unpooled.copiedBuffer(new byte[1], ((ByteString) structure.getBody()).bytesOrEmpty())
              .skipBytes(1));
    }
    return value instanceof Number || value instanceof Boolean
        ? Jsons.parse(value.toString())
        : TextNode.valueOf(
            value instanceof DateTime time
                ? time.getJavaInstant().toString()
                : Objects.toString(value, ""));
  }

  /** The same value with another id for each of its structures. */
  static @Nullable Object withIds(@Nullable Object value, UnaryOperator<NodeId> id) {
    if (value instanceof ExtensionObject[] items) {
      return Stream.of(items)
          .map(one -> (ExtensionObject) withIds(one, id))
          .toArray(ExtensionObject[]::new);
    }
    return value instanceof ExtensionObject one && one.getBody() instanceof ByteString body
        ? ExtensionObject.of(body, id.apply(one.getEncodingOrTypeId()))
        : value;
  }
}

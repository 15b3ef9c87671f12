package linetally.agent.source.expression;

import com.dashjoin.jsonata.Jsonata;
import com.dashjoin.jsonata.Utils;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/** Carries the values of one evaluation between our JSON and the library's. */
final class Values {
  /** What a double always keeps. So 0.1 + 0.2 is 0.3. */
  private static final MathContext COMPUTED = new MathContext(15);

  private static final long MAX_HEAP = 6L * 1024 * 1024;
  private static final long FOR_A_VALUE = 150;

  /** A number that is only passed on stays as it was written. */
  private final IdentityHashMap<Object, JsonNode> written = new IdentityHashMap<>(4);

  private final IdentityHashMap<Object, String> longTexts = new IdentityHashMap<>(0);
  private final Set<String> absent = new LinkedHashSet<>();
  private final Set<String> found = new HashSet<>();
  private String lastAbsent = "";
  private int misses;
  private String lastNull = "";
  private int nulls;
  private long heap;

  Object toJsonata(JsonNode value) {
    if (value.isObject()) {
      return new ObjectView(value);
    }
    if (value.isArray()) {
      List<Object> items = new ArrayList<>(value.size());
      value.forEach(item -> items.add(toJsonata(item)));
      return items;
    }
    if (value.isNumber()) {
      Number number = value.isInt() ? value.numberValue() : number(value.decimalValue());
      if (number instanceof Double) {
        written.put(number, value);
      }
      return number;
    }
    return value.isTextual()
        ? value.textValue()
        : value.isBoolean() ? (Object) value.booleanValue() : Jsonata.NULL_VALUE;
  }

  /** A number that was read from a text. It keeps its digits if it becomes a text again. */
  Number ofText(BigDecimal exact) {
    Number number = number(exact);
    if (number instanceof Double
        && exact.stripTrailingZeros().precision() > COMPUTED.getPrecision()) {
      longTexts.put(number, exact.stripTrailingZeros().toPlainString());
    }
    return number;
  }

  Optional<String> digitsOfText(Object number) {
    return Optional.ofNullable(longTexts.get(number));
  }

  private static Number number(BigDecimal exact) {
    double near = exact.doubleValue();
    if (Math.abs(near) > Bounds.EXACT || BigDecimal.valueOf(near).compareTo(exact) != 0) {
      return new LongNumber(exact);
    }
    return Utils.convertNumber(near);
  }

  JsonNode toJson(@Nullable Object value) {
    return value == null ? MissingNode.getInstance() : toJson(value, 1);
  }

  private JsonNode toJson(@Nullable Object value, int depth) {
    heap += FOR_A_VALUE + (value instanceof String text ? 2L * text.length() : 0);
    if (heap > MAX_HEAP || depth > EventForm.MAX_DEPTH + 2) {
      throw Bounds.tooMuch();
    }
    if (value instanceof Map<?, ?> fields) {
      ObjectNode object = Json.object();
      fields.forEach(
          (name, field) -> {
            heap += name.toString().length();
            object.set(name.toString(), toJson(field, depth + 1));
          });
      return object;
    }
    if (value instanceof List<?> items) {
      ArrayNode array = Json.MAPPER.createArrayNode();
      items.forEach(item -> array.add(toJson(item, depth + 1)));
      return array;
    }
    if (value instanceof Number number) {
      return written.containsKey(number)
          ? written.get(number)
          : DecimalNode.valueOf(decimal(number));
    }
    if (value instanceof String text) {
      return TextNode.valueOf(text);
    }
    if (value instanceof Boolean flag) {
      return BooleanNode.valueOf(flag);
    }
    if (value == null || value.equals(Jsonata.NULL_VALUE)) {
      return NullNode.getInstance();
    }
    throw new IllegalStateException(
        "it gives a function or a regular expression, which is no value");
  }

  private static BigDecimal decimal(Number number) {
    if (number instanceof LongNumber exact) {
      return exact.value;
    }
    return number.doubleValue() % 1 == 0
        ? BigDecimal.valueOf(number.longValue())
        : new BigDecimal(number.doubleValue(), COMPUTED).stripTrailingZeros();
  }

  long heap() {
    return heap;
  }

  /** How often it has looked for a field in vain. */
  int misses() {
    return misses;
  }

  /** How often it has read a field that is null. */
  int nulls() {
    return nulls;
  }

  String lastNull() {
    return lastNull;
  }

  Set<String> found() {
    return found;
  }

  String lastAbsent() {
    return lastAbsent;
  }

  Set<String> absent() {
    return absent;
  }

  /** Converts only the fields that are asked for, and each of them once. */
  private final class ObjectView extends AbstractMap<String, Object> {
    private final JsonNode object;
    private final Map<String, Object> converted = new HashMap<>();

    ObjectView(JsonNode object) {
      this.object = object;
    }

    @Override
    public boolean containsKey(Object name) {
      return object.has(name.toString());
    }

    @Override
    public @Nullable Object get(Object name) {
      if (!containsKey(name)) {
        lastAbsent = name.toString();
        absent.add(lastAbsent);
        misses++;
        return null;
      }
      found.add(name.toString());
      if (object.path(name.toString()).isNull()) {
        lastNull = name.toString();
        nulls++;
      }
      return field(name.toString());
    }

    private Object field(String name) {
      JsonNode value = object.path(name);
      return value.isTextual()
          ? value.textValue()
          : converted.computeIfAbsent(name, same -> toJsonata(value));
    }

    @Override
    public Set<Entry<String, Object>> entrySet() {
      Map<String, Object> all = new LinkedHashMap<>();
      object.fieldNames().forEachRemaining(name -> all.put(name, field(name)));
      return all.entrySet();
    }
  }
}

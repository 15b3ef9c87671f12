package linetally.agent.adapter.sql.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/**
 * What a column, an argument or a cast can hold. Databases round some values, or cut them short,
 * without an error.
 *
 * @param size characters, digits or bits. It is 0 if there is no limit.
 * @param scale digits after the point, also those of a second
 * @param list whether it is an array of such values
 * @param cuts whether a value that is too long or too large gives no error
 */
public record ColumnType(
    String name, Kind kind, int size, int scale, boolean list, boolean cuts, List<Limit> limits) {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d{1,100}\\.?\\d{0,100}|\\.\\d{1,100})([eE][-+]?\\d{1,3})?");
  private static final Pattern TIME_OF_DAY =
      Pattern.compile("\\d\\d?:\\d\\d(?::\\d\\d(?:\\.(\\d*?)0*)?)?");

  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");
  private static final Pattern SIZES =
      Pattern.compile("\\(\\s*(\\d+)[^,)]*(?:,\\s*(-?\\d+))?\\s*\\)");
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .appendPattern("[ ][XXX][XX][X]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  /** What sort of value. */
  public enum Kind {
    TEXT,
    WHOLE,
    DECIMAL,
    SINGLE,
    DOUBLE,
    FLAG,
    DATE,
    TIME_OF_DAY,
    /** A date and a time with no zone. */
    LOCAL_TIME,
    INSTANT,
    /** Only the database knows what it takes. */
    OTHER
  }

  /** One more thing that a value must be, in the form that {@link #fit} gives it. */
  public record Limit(Predicate<@Nullable Object> allows, String holds) {}

  static ColumnType of(String name, Kind kind, int size, int scale) {
    return new ColumnType(name, kind, size, scale, false, false, List.of());
  }

  /**
   * Reads a type as SQL writes it.
   *
   * @param fraction the digits of a second, where the type gives none
   */
  static ColumnType parse(String name, String declared, int fraction) {
    Matcher sizes = SIZES.matcher(declared);
    boolean sized = sizes.find();
    int size = sized ? Integer.parseInt(sizes.group(1)) : 0;
    int scale = sized && sizes.group(2) != null ? Integer.parseInt(sizes.group(2)) : 0;
    int digits = sized ? size : fraction;
    String words = Ascii.toLowerCase(declared).strip();
    ColumnType type =
        switch (words.replaceFirst("(?s)\\W.*", "")) {
          case "char",
              "character",
              "bpchar",
              "varchar",
              "varchar2",
              "nchar",
              "nvarchar",
              "nvarchar2",
              "text",
              "tinytext",
              "mediumtext",
              "longtext" ->
              of(name, Kind.TEXT, size, 0);
          case "tinyint" -> of(name, Kind.WHOLE, 8, 0);
          case "smallint", "int2" -> of(name, Kind.WHOLE, 16, 0);
          case "mediumint" -> of(name, Kind.WHOLE, 24, 0);
          case "int", "integer", "int4" -> of(name, Kind.WHOLE, 32, 0);
          case "bigint", "int8", "signed", "unsigned" -> of(name, Kind.WHOLE, 64, 0);
          case "decimal", "dec", "numeric", "number" -> of(name, Kind.DECIMAL, size, scale);
          case "real", "float4" -> of(name, Kind.SINGLE, size, scale);
          case "double", "float8" -> of(name, Kind.DOUBLE, size, scale);
          case "float" -> of(name, sized && size <= 24 ? Kind.SINGLE : Kind.DOUBLE, 0, 0);
          case "bool", "boolean" -> of(name, Kind.FLAG, 0, 0);
          case "bit" ->
              of(name, size <= 1 && !words.contains("varying") ? Kind.FLAG : Kind.OTHER, 0, 0);

          case "date" -> of(name, Kind.DATE, 0, 0);
          case "time" ->
              of(name, words.contains(" with ") ? Kind.OTHER : Kind.TIME_OF_DAY, 0, digits);
          case "timestamptz", "datetimeoffset" -> of(name, Kind.INSTANT, 0, digits);
          case "timestamp", "datetime", "datetime2", "smalldatetime" ->
              of(name, words.contains(" with ") ? Kind.INSTANT : Kind.LOCAL_TIME, 0, digits);
          default -> of(name, Kind.OTHER, 0, 0);
        };
    return new ColumnType(
        name, type.kind, type.size, type.scale, words.endsWith("]"), false, List.of());
  }

  ColumnType with(Predicate<@Nullable Object> allows, String holds) {
    List<Limit> more = Stream.concat(limits.stream(), Stream.of(new Limit(allows, holds))).toList();
    return new ColumnType(name, kind, size, scale, list, cuts, more);
  }

  /** For a text column, whose other characters would become question marks. */
  ColumnType in(Charset charset, String charsetName) {
    return with(
        value -> !(value instanceof String text) || charset.newEncoder().canEncode(text),
        "only the characters of " + charsetName);
  }

  public ColumnType withoutNull(String holds) {
    return with(Objects::nonNull, holds);
  }

  public ColumnType cutting() {
    return new ColumnType(name, kind, size, scale, list, true, limits);
  }

  /** The same, where the statement asks the database to round a time. */
  public ColumnType roundingTimes() {
    return isTime() ? new ColumnType(name, kind, size, 9, list, cuts, List.of()) : this;
  }

  public boolean isTime() {
    return kind == Kind.TIME_OF_DAY || kind == Kind.LOCAL_TIME || kind == Kind.INSTANT;
  }

  public boolean holdsMilliseconds() {
    try {
      fit(TextNode.valueOf("2027-01-31T06:00:01.001Z"));
      return true;
    } catch (Misfit e) {
      return false;
    }
  }

  public boolean isNumber() {
    return kind == Kind.WHOLE || kind == Kind.DECIMAL || kind == Kind.SINGLE || kind == Kind.DOUBLE;
  }

  /**
   * The value as this column takes it, whole: null, a text, a BigDecimal, a Double that is not
   * finite, a Boolean, a date, a time with or without an offset, or a list of those.
   */
  public @Nullable Object fit(JsonNode value) throws Misfit {
    if (list && value.isArray()) {
      List<@Nullable Object> items = new ArrayList<>();
      for (JsonNode item : value) {
        items.add(fit(item));
      }
      return items;
    }
    boolean literal = list && value.asText().startsWith("{");
    Object fitted = value.isNull() || literal ? asItIs(value) : converted(value);
    requireLimits(fitted);
    return fitted;
  }

  public void requireLimits(@Nullable Object value) throws Misfit {
    for (Limit limit : limits) {
      require(limit.allows().test(value), limit.holds(), true);
    }
  }

  /** The value for a column of which nothing is known. */
  public static @Nullable Object asItIs(JsonNode value) {
    return value.isNull()
        ? null
        : value.isNumber()
            ? value.decimalValue()
            : value.isBoolean() ? (Object) value.booleanValue() : Json.text(value);
  }

  private @Nullable Object converted(JsonNode value) throws Misfit {
    return switch (kind) {
      case TEXT -> text(Json.text(value));
      case WHOLE -> whole(value);
      case DECIMAL, SINGLE, DOUBLE ->
          NOT_FINITE.contains(value.asText())
              ? (Object) Double.valueOf(value.asText())
              : fraction(value);
      case FLAG -> flag(value);
      case DATE -> date(value);
      case TIME_OF_DAY, LOCAL_TIME, INSTANT -> time(value);

      case OTHER -> asItIs(value);
    };
  }

  private static void require(boolean fits, String holds, boolean silent) throws Misfit {
    if (!fits) {
      throw new Misfit(holds, silent);
    }
  }

  private String text(String text) throws Misfit {
    if (size > 0 && text.codePointCount(0, text.length()) > size) {
      throw new Misfit("at most " + size + " characters", cuts);
    }
    return text;
  }

  private BigDecimal number(JsonNode value) throws Misfit {
    if (!value.isNumber() && value.asText().matches("(?i)true|false")) {
      return flag(value) ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    require(value.isNumber() || NUMBER.matcher(value.asText()).matches(), "a number", cuts);
    BigDecimal number =
        (value.isNumber() ? value.decimalValue() : new BigDecimal(value.asText()))
            .stripTrailingZeros();
    return number.scale() < 0 ? number.setScale(0) : number;
  }

  private BigDecimal whole(JsonNode value) throws Misfit {

    BigDecimal number = number(value);
    require(number.scale() == 0, "whole numbers", true);
    requireNoSerial(value);
    // The drivers do not all say which columns have no sign, so the database checks the last bit.
    require(number.toBigInteger().bitLength() <= size, "no number this large", cuts);
    return number;
  }

  /** A text such as 1234E5 or 000123 is a serial. */
  private static void requireNoSerial(JsonNode value) throws Misfit {
    require(
        !value.isTextual() || !value.asText().matches("\\d+[eE]\\d+|0\\d+"),
        "numbers, so this text would not stay as it is. If it is a number, list its field in the"
            + " source's numbers",
        true);
  }

  private BigDecimal fraction(JsonNode value) throws Misfit {
    BigDecimal number = number(value);
    if (kind == Kind.DECIMAL && scale == 0) {
      requireNoSerial(value);
    }
    if (size > 0 && number.signum() != 0) {
      boolean rounded = number.stripTrailingZeros().scale() > scale;
      if (rounded || number.precision() - number.scale() > size - scale) {
        throw new Misfit(
            "%d digits before the point and %d after it%s"
                .formatted(
                    size - scale,
                    scale,
                    rounded ? ". To have the database round it, use ROUND in the statement" : ""),
            rounded || cuts);
      }
    }
    if (kind != Kind.DECIMAL) {
      double stored = kind == Kind.SINGLE ? number.floatValue() : number.doubleValue();
      MathContext digits = new MathContext(number.stripTrailingZeros().precision());
      require(
          Double.isFinite(stored) && new BigDecimal(stored).round(digits).compareTo(number) == 0,
          kind == Kind.SINGLE ? "about 7 digits" : "about 15 digits",
          true);
    }
    return number;
  }

  private static boolean flag(JsonNode value) throws Misfit {
    String word = Ascii.toLowerCase(value.asText());
    boolean set = word.matches("1(\\.0+)?|t(rue)?|y(es)?|on");
    require(set || word.matches("0(\\.0+)?|f(alse)?|no?|off"), "true or false", true);
    return set;
  }

  private static LocalDate date(JsonNode value) throws Misfit {
    if (value.asText().length() == 10 && time(value.asText()) instanceof LocalDateTime midnight) {
      return midnight.toLocalDate();
    }
    throw new Misfit("a date such as 2027-01-31, with no time", true);
  }

  private Object time(JsonNode value) throws Misfit {
    Matcher ofDay = TIME_OF_DAY.matcher(value.asText());
    if (kind == Kind.TIME_OF_DAY && ofDay.matches()) {
      requireFraction(Strings.nullToEmpty(ofDay.group(1)).length());
      return value.asText();
    }
    Temporal time = time(value.asText());
    if (time == null) {
      // A database would read 02.01.27 by its own settings.
      throw new Misfit("a time such as 2027-01-31T06:00:00Z", true);
    }
    requireFraction(
        BigDecimal.valueOf(time.get(ChronoField.NANO_OF_SECOND), 9).stripTrailingZeros().scale());
    return time;
  }

  /** A LocalDateTime, an OffsetDateTime, or null if the text is neither. */
  public static @Nullable Temporal time(String text) {
    String iso =
        text.length() == 10
            ? text + "T00:00"
            : text.length() > 10 && text.charAt(10) == ' '
                ? text.substring(0, 10) + "T" + text.substring(11)
                : text;
    try {
      return (Temporal) TIME.parseBest(iso, OffsetDateTime::from, LocalDateTime::from);
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  private void requireFraction(int digits) throws Misfit {
    if (digits > scale) {
      throw new Misfit(
          "times with %d digits after the second. To have the database drop the rest, use CAST in the statement"
              .formatted(scale),
          true);
    }
  }
}

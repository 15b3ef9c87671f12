package linetally.agent.adapter.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.sql.Types;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;

/**
 * What a column can hold. Databases round some values, or cut them short, without an error.
 *
 * @param jdbcType one of {@link Types}
 * @param size characters, or digits. It is 0 if there is no limit.
 * @param scale digits after the point, also those of a second
 */
record ColumnType(String name, int jdbcType, String typeName, int size, int scale) {
  private static final DateTimeFormatter IN_SQL =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT);
  private static final DateTimeFormatter WITH_OFFSET =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .appendPattern("[ ][XXX][XX][X]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final Pattern FRACTION = Pattern.compile(":\\d\\d\\.(\\d*[1-9])");

  /**
   * The value as this column takes it, whole.
   *
   * @throws BadEvent with a cause that reads on from "the column"
   */
  JsonNode fit(JsonNode value) throws BadEvent {
    return switch (jdbcType) {
      case Types.CHAR,
          Types.VARCHAR,
          Types.NCHAR,
          Types.NVARCHAR,
          Types.LONGVARCHAR,
          Types.LONGNVARCHAR ->
          text(Json.text(value));
      case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> whole(value);
      case Types.NUMERIC, Types.DECIMAL -> decimal(number(value));
      case Types.REAL, Types.FLOAT, Types.DOUBLE -> floating(decimal(number(value)).decimalValue());
      case Types.BIT, Types.BOOLEAN -> value.isNumber() ? flag(value) : value;
      case Types.DATE -> date(value);
      default -> isTime() ? time(value) : value;
    };
  }

  boolean isTime() {
    return jdbcType == Types.TIME
        || jdbcType == Types.TIMESTAMP
        || jdbcType == Types.TIMESTAMP_WITH_TIMEZONE
        || typeName.equalsIgnoreCase("datetimeoffset");
  }

  private static JsonNode require(boolean fits, JsonNode value, String holds) throws BadEvent {
    if (!fits) {
      throw BadEvent.unfit("holds " + holds);
    }
    return value;
  }

  private JsonNode text(String text) throws BadEvent {
    return require(
        size <= 0 || text.codePointCount(0, text.length()) <= size,
        TextNode.valueOf(text),
        "at most " + size + " characters");
  }

  private static BigDecimal number(JsonNode value) throws BadEvent {
    require(
        value.isNumber()
            || value.asText().matches("[-+]?\\d{1,100}(\\.\\d{1,100})?([eE][-+]?\\d{1,3})?"),
        value,
        "a number");
    return (value.isNumber() ? value.decimalValue() : new BigDecimal(value.asText()))
        .stripTrailingZeros();
  }

  private JsonNode whole(JsonNode value) throws BadEvent {
    BigDecimal number = value.isBoolean() ? BigDecimal.valueOf(value.asInt()) : number(value);
    require(number.scale() <= 0, value, "whole numbers");
    require(number.precision() - (long) number.scale() <= 20, value, "no number this large");
    // The drivers do not all say which columns have no sign, so the database checks the last bit.
    int bits =
        jdbcType == Types.BIGINT
            ? 64
            : jdbcType == Types.INTEGER ? 32 : jdbcType == Types.SMALLINT ? 16 : 8;
    BigInteger whole = number.toBigInteger();
    return require(
        whole.bitLength() <= bits, BigIntegerNode.valueOf(whole), "no number this large");
  }

  private JsonNode decimal(BigDecimal number) throws BadEvent {
    boolean fits =
        size <= 0
            || number.signum() == 0
            || (number.scale() <= scale
                && number.precision() - (long) number.scale() <= size - scale);
    return require(
        fits,
        DecimalNode.valueOf(number),
        "%d digits before the point and %d after it".formatted(size - scale, scale));
  }

  private JsonNode floating(BigDecimal number) throws BadEvent {
    boolean single = jdbcType == Types.REAL;
    double stored = single ? number.floatValue() : number.doubleValue();
    boolean fits =
        Double.isFinite(stored)
            && new BigDecimal(stored).round(new MathContext(number.precision())).compareTo(number)
                == 0;
    return require(fits, DecimalNode.valueOf(number), "about " + (single ? 7 : 15) + " digits");
  }

  private static JsonNode flag(JsonNode value) throws BadEvent {
    return require(
        value.asText().matches("[01]"), BooleanNode.valueOf(value.asInt() == 1), "true or false");
  }

  private static JsonNode date(JsonNode value) throws BadEvent {
    return require(
        value.asText().matches("\\d{4}-\\d\\d-\\d\\d"),
        value,
        "a date such as 2027-01-31, with no time");
  }

  private JsonNode time(JsonNode value) throws BadEvent {
    // MariaDB would read 31.01.27 as a day in 2031.
    require(
        jdbcType == Types.TIME
            || value.asText().matches("\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:[\\d:.]+)?")
            || withOffset(value).isPresent(),
        value,
        "a time such as 2027-01-31T06:00:00Z");
    Matcher fraction = FRACTION.matcher(value.asText());
    return require(
        !fraction.find() || fraction.group(1).length() <= scale,
        value,
        "times with %d digits after the second. To have the database drop the rest, use CAST in the statement"
            .formatted(scale));
  }

  /** A time with an offset as the text of its UTC time, with this ending. Any other value stays. */
  static JsonNode inUtc(JsonNode value, String ending) {
    return withOffset(value)
        .<JsonNode>map(
            time ->
                TextNode.valueOf(
                    IN_SQL.format(time.withOffsetSameInstant(ZoneOffset.UTC)) + ending))
        .orElse(value);
  }

  private static Optional<OffsetDateTime> withOffset(JsonNode value) {
    try {
      return Optional.of(
          OffsetDateTime.parse(value.asText().replaceFirst("^(.{10}) ", "$1T"), WITH_OFFSET));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}

package linetally.agent.adapter.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.FloatNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Calendar;
import java.util.TimeZone;
import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/** Reads a database's values as JSON. */
final class ColumnValues {
  private ColumnValues() {}

  /**
   * An instant is given in the plant's zone. A time with no zone is given as UTC, whatever zone
   * this PC is in.
   */
  static JsonNode read(ResultSet rows, int column, SqlDatabase database) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    boolean instant = database.dialect().isInstant(columns.getColumnTypeName(column));
    if (instant || columns.getColumnType(column) == Types.TIMESTAMP) {
      Timestamp time =
          rows.getTimestamp(column, Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC)));
      return time == null
          ? NullNode.getInstance()
          : TextNode.valueOf(
              DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                  time.toInstant().atZone(instant ? database.zone() : ZoneOffset.UTC)));
    }
    Object value = rows.getObject(column);
    if (value instanceof byte[] bits && columns.getColumnTypeName(column).equals("BIT")) {
      return json(new BigInteger(1, bits));
    }
    // A driver takes TINYINT(1) for a flag, though it can hold more.
    if (value instanceof Boolean && rows.getString(column).matches("(?![01]$)-?\\d+")) {
      return json(rows.getInt(column));
    }
    // Some drivers let a large object be read only once.
    if (value instanceof Clob text) {
      return TextNode.valueOf(text.getSubString(1, (int) text.length()));
    } else if (value instanceof Blob) {
      return TextNode.valueOf("(binary)");
    } else if (value instanceof Array array) {
      return json(array.getArray());
    }
    return value == null || value instanceof Number || value instanceof Boolean
        ? json(value)
        : TextNode.valueOf(rows.getString(column));
  }

  static JsonNode json(@Nullable Object value) {
    if (value == null) {
      return NullNode.getInstance();
    } else if (value instanceof Boolean flag) {
      return BooleanNode.valueOf(flag);
    } else if (value instanceof Float single && Float.isFinite(single)) {
      return FloatNode.valueOf(single);
    } else if (value instanceof Object[] items) {
      return Json.MAPPER
          .createArrayNode()
          .addAll(Arrays.stream(items).map(ColumnValues::json).toList());
    }
    return value instanceof Number number
            && (number instanceof BigDecimal || Double.isFinite(number.doubleValue()))
        ? DecimalNode.valueOf(new BigDecimal(number.toString()))
        : TextNode.valueOf(value.toString());
  }
}

package linetally.agent.source.expression;

import com.dashjoin.jsonata.Jsonata;
import com.google.common.base.Ascii;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the comparisons that JSONata answers with false, though they say nothing of the values.
 * Such an answer would skip a part, or make a bad one good.
 */
final class Comparisons {
  static final Set<String> OPERATORS = Set.of("=", "!=", "<", "<=", ">", ">=", "in");

  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d{1,30}([.,]\\d{1,30})?");

  private Comparisons() {}

  /**
   * Checks one that has been made, and returns whether it is false only because a field is missing.
   *
   * @param absent a field that its operands have looked for in vain, or nothing
   */
  static boolean isFalseForLack(
      String operator, @Nullable Object left, @Nullable Object right, String absent) {
    if (left == null || right == null) {
      if (operator.equals("=") || operator.equals("in")) {
        return !absent.isEmpty();
      }
      throw new IllegalArgumentException(
          "%s is neither true nor false, because %s. Correct the name, or ask with $exists first"
              .formatted(
                  operator,
                  absent.isEmpty()
                      ? "one side has no value"
                      : "the record has no field " + Ascii.truncate(absent, 80, "...")));
    }
    List<?> others = operator.equals("in") && right instanceof List<?> list ? list : List.of(right);
    if (!others.isEmpty() && others.stream().noneMatch(other -> fits(left, other))) {
      Object other = others.get(0);
      throw new IllegalArgumentException(
          "it compares %s with %s. %s"
              .formatted(
                  described(left),
                  described(other),
                  left instanceof List || other instanceof List
                      ? "To look for a value in a list, write value in list"
                      : "Give both sides one type, with $number or $string"));
    }
    if ((operator.startsWith("<") || operator.startsWith(">"))
        && left instanceof String one
        && right instanceof String other
        && NUMBER.matcher(one).matches()
        && NUMBER.matcher(other).matches()
        && Integer.signum(one.compareTo(other)) != number(one).compareTo(number(other))) {
      throw new IllegalArgumentException(
          "it compares %s with %s letter by letter. Write $number on both sides"
              .formatted(described(left), described(right)));
    }
    return false;
  }

  /** Refuses a != that is true only because a field is null, as an aborted test's result may be. */
  static void checkNull(@Nullable Object left, @Nullable Object right, String field) {
    if (Jsonata.NULL_VALUE.equals(left) != Jsonata.NULL_VALUE.equals(right)) {
      throw new IllegalArgumentException(
          "!= is neither true nor false, because the field %s is null. Compare it with null first"
              .formatted(Ascii.truncate(field, 80, "...")));
    }
  }

  private static BigDecimal number(String text) {
    return new BigDecimal(text.replace(',', '.'));
  }

  /** Refuses a condition that JSONata takes for true, as it does any text that is not empty. */
  static void checkCondition(@Nullable Object value) {
    if (value instanceof String text && (text.equals("0") || text.equalsIgnoreCase("false"))) {
      throw new IllegalArgumentException(
          described(text) + " is neither true nor false. Compare the field with a value");
    }
  }

  /** Any value can be held against null, and against the empty text that stands on the right. */
  private static boolean fits(Object left, Object right) {
    return left.equals(Jsonata.NULL_VALUE)
        || right.equals(Jsonata.NULL_VALUE)
        || (right.equals("") && !(left instanceof List))
        || kind(left).equals(kind(right));
  }

  private static String kind(Object value) {
    return value instanceof String
        ? "the text"
        : value instanceof Number
            ? "the number"
            : value instanceof Boolean
                ? "the Boolean"
                : value instanceof List ? "a list" : "an object";
  }

  private static String described(Object value) {
    return value instanceof String text
        ? "the text \"" + Ascii.truncate(text, 40, "...") + "\""
        : kind(value) + (value instanceof Number || value instanceof Boolean ? " " + value : "");
  }
}

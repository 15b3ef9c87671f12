package linetally.agent.source.expression;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stops one evaluation that runs too long or makes too much. It counts steps, so that a busy PC
 * gives the same result as an idle one. The library's own bounds skip much of an object or a list.
 */
final class Bounds {
  private static final int MAX_STEPS = 2_000_000;

  /** Of one text. */
  static final int MAX_SIZE = 512 * 1024;

  /** Of all that its steps give, in characters or items of a list. */
  private static final long MAX_TOTAL = 8_000_000;

  private static final int MAX_ITEMS = 100_000;

  /** What an object weighs. A step with @, # or % makes one for each of its items. */
  static final int OBJECT = 150;

  static final int NUMBER = 20;

  /** Above this, a double does not have every whole number. */
  static final double EXACT = 0x1p53 - 1;

  private int steps;
  private long total;

  static IllegalStateException tooLong() {
    return new IllegalStateException("it runs too long");
  }

  static IllegalStateException tooMuch() {
    return new IllegalStateException("it gives too much");
  }

  void step() {
    if (++steps > MAX_STEPS) {
      throw tooLong();
    }
  }

  void spend(long amount) {
    total += amount;
    if (total > MAX_TOTAL) {
      throw tooMuch();
    }
  }

  /** Counts a value that a step or a function has given, each item with a weight. */
  void gave(@Nullable Object result, int weight) {
    int size =
        result instanceof String text
            ? text.length()
            : result instanceof List<?> list ? list.size() : 0;
    if (size > (result instanceof String ? MAX_SIZE : MAX_ITEMS)) {
      throw tooMuch();
    }
    spend(result instanceof List ? (long) size * weight : size + weight - 1);
    if ((result instanceof Double || result instanceof Long)
        && Math.abs(((Number) result).doubleValue()) > EXACT) {
      throw LongNumber.rounded(result);
    }
  }

  /** Counts all that is in a value, before something goes through it. It may repeat one part. */
  void reads(@Nullable Object value) {
    spend(value instanceof String text ? 2 + text.length() : 4);
    if (value instanceof List<?> items) {
      items.forEach(this::reads);
    } else if (value instanceof Map<?, ?> fields) {
      fields.forEach(
          (name, field) -> {
            reads(name);
            reads(field);
          });
    }
  }
}

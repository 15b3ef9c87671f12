package linetally.agent.source.expression;

import com.dashjoin.jsonata.Functions;
import com.dashjoin.jsonata.Jsonata;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/** Stands in for the library's functions that could hang, round, or differ from JSONata's own. */
final class CheckedFunctions {
  private static final int MAX_PADDING = 10_000;

  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?(\\d{1,100}(\\.\\d{0,100})?|\\.\\d{1,100})([eE][-+]?0?\\d{1,3})?");

  private static final Pattern WEEKS = Pattern.compile("\\[\\s*[XxWw]");
  private static final Pattern WEST_WITH_MINUTES = Pattern.compile("-\\d\\d?:?(15|30|45)$");

  /** One call, whose first argument has a value. */
  private record Call(Object first, List<?> arguments, Bounds bounds) {
    @Nullable Object optional(int index) {
      return index < arguments.size() ? arguments.get(index) : null;
    }

    Object needed(int index) {
      Object value = optional(index);
      if (value == null) {
        throw new IllegalArgumentException(
            "argument " + (index + 1) + " of a function has no value");
      }
      return value;
    }

    String text() {
      return (String) first;
    }

    String text(int index) {
      return optional(index) instanceof String text ? text : "";
    }

    List<?> list() {
      return first instanceof List<?> items ? items : List.of(first);
    }

    Object whole() {
      bounds.reads(first);
      return first;
    }
  }

  private interface Body {
    @Nullable Object apply(Call call) throws Throwable;
  }

  private static final Map<String, Jsonata.JFunction> ALL =
      Map.ofEntries(
          function(
              "match",
              "<s-f<s:o>n?:a<o>>",
              call -> TextFunctions.match(call.text(), call.needed(1), call.optional(2))),
          function(
              "split",
              "<s-(sf)n?:a<s>>",
              call -> TextFunctions.split(call.text(), call.needed(1), call.optional(2))),
          function(
              "replace",
              "<s-(sf)(sf)n?:s>",
              call ->
                  TextFunctions.replace(
                      call.text(), call.needed(1), call.needed(2), call.optional(3))),
          function(
              "contains",
              "<s-(sf):b>",
              call ->
                  call.needed(1) instanceof Pattern pattern
                      ? TextFunctions.count(pattern, call.text()) > 0
                      : call.text().contains((String) call.needed(1))),
          function("pad", "<s-ns?:s>", CheckedFunctions::pad),
          function("formatNumber", "<n-so?:s>", CheckedFunctions::formatNumber),
          function("join", "<a<s>s?:s>", CheckedFunctions::join),
          function("string", "<x-b?:s>", CheckedFunctions::string),
          function("distinct", "<x:x>", call -> Functions.distinct(call.whole())),
          function("clone", "<(oa)-:o>", Call::first),
          function("sort", "<af?:a>", CheckedFunctions::sort),
          function("number", "<(nsb)-:n>", CheckedFunctions::number),
          function("toMillis", "<s-s?:n>", CheckedFunctions::toMillis),
          function("fromMillis", "<n-s?s?:s>", CheckedFunctions::fromMillis));

  private CheckedFunctions() {}

  static void addTo(Jsonata expression) {
    ALL.forEach(expression::registerFunction);
  }

  private static Map.Entry<String, Jsonata.JFunction> function(
      String name, String signature, Body body) {
    // The library's method tells $map and its kin how many arguments to pass.
    String method =
        name.equals("clone")
            ? "functionClone"
            : name.endsWith("Millis")
                ? "dateTime" + Character.toUpperCase(name.charAt(0)) + name.substring(1)
                : name;
    return Map.entry(
        name,
        new Jsonata.JFunction(name, signature, Functions.class, null, method) {
          @Override
          public @Nullable Object call(Object input, List arguments) {
            Object first = arguments.isEmpty() ? null : arguments.get(0);
            Evaluation evaluation = Evaluation.present();
            try {
              Object result =
                  first == null ? null : body.apply(new Call(first, arguments, evaluation.bounds));
              evaluation.bounds.gave(result, 1);
              return result;
            } catch (Throwable e) {
              throw evaluation.failed(e);
            }
          }
        });
  }

  private static @Nullable Object number(Call call) throws Throwable {
    if (!(call.first instanceof String given) || given.matches("0[xob].*")) {
      return call.first instanceof Number ? call.first : Functions.number(call.first);
    }
    String text = given.strip();
    if (!DECIMAL.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "$number cannot read "
              + Json.quoted(TextNode.valueOf(text))
              + ". It needs a decimal point, and no other mark");
    }
    return Evaluation.present().values.ofText(new BigDecimal(text));
  }

  private static String string(Call call) {
    return Evaluation.present()
        .values
        .digitsOfText(call.first)
        .orElseGet(() -> Functions.string(call.whole(), Objects.equals(call.optional(1), true)));
  }

  /** A half is a half as the number is written, and not as its double has it. */
  private static String formatNumber(Call call) {
    BigDecimal written = BigDecimal.valueOf(((Number) call.first).doubleValue());
    return Functions.formatNumber(written, (String) call.needed(1), (Map<?, ?>) call.optional(2));
  }

  private static String pad(Call call) {
    Number width = (Number) call.needed(1);
    if (Math.abs(width.doubleValue()) * Math.max(1, call.text(2).length()) > MAX_PADDING) {
      throw Bounds.tooMuch();
    }
    return Functions.pad(call.text(), width, call.text(2));
  }

  private static String join(Call call) {
    List<String> texts = call.list().stream().map(String.class::cast).toList();
    call.bounds.reads(texts);
    call.bounds.spend((long) texts.size() * call.text(1).length());
    return String.join(call.text(1), texts);
  }

  private static List<?> sort(Call call) throws Throwable {
    List<Object> items = new ArrayList<>(call.list());
    Object swaps = call.optional(1);
    if (items.size() < 2) {
      return items;
    } else if (swaps != null) {
      return sorted(items, swaps);
    } else if (items.stream().allMatch(Number.class::isInstance)) {
      items.sort(Comparator.comparingDouble(item -> ((Number) item).doubleValue()));
    } else if (items.stream().allMatch(String.class::isInstance)) {
      items.sort(Comparator.comparing(String.class::cast));
    } else {
      throw new IllegalArgumentException("$sort needs only numbers, only texts, or a function");
    }
    return items;
  }

  /** The function says only whether to swap, which Java's own sorts cannot go by. */
  private static List<Object> sorted(List<Object> items, Object swaps) throws Throwable {
    if (items.size() < 2) {
      return items;
    }
    List<Object> left = sorted(items.subList(0, items.size() / 2), swaps);
    List<Object> right = sorted(items.subList(items.size() / 2, items.size()), swaps);
    List<Object> merged = new ArrayList<>(items.size());
    for (int l = 0, r = 0; merged.size() < items.size(); ) {
      boolean fromRight =
          l == left.size()
              || (r < right.size()
                  && Jsonata.boolize(
                      Functions.funcApply(
                          swaps, new ArrayList<>(List.of(left.get(l), right.get(r))))));
      merged.add(fromRight ? right.get(r++) : left.get(l++));
    }
    return merged;
  }

  private static @Nullable Object toMillis(Call call) throws Throwable {
    String picture = call.text(1);
    if (call.optional(1) != null && !picture.contains("[Y")) {
      throw new IllegalArgumentException(
          "$toMillis would take the year from this PC's clock. Give its picture a year");
    }
    checkTime(picture, picture.matches("(?is).*\\[z.*") ? call.text() : "");
    return Functions.dateTimeToMillis(call.text(), (String) call.optional(1));
  }

  private static String fromMillis(Call call) {
    checkTime(call.text(1), call.text(2));
    return Functions.dateTimeFromMillis(
        (Number) call.first, (String) call.optional(1), (String) call.optional(2));
  }

  private static void checkTime(String picture, String offset) {
    if (WEEKS.matcher(picture).find() || WEST_WITH_MINUTES.matcher(offset).find()) {
      throw new IllegalArgumentException(
          "its functions for times do not get weeks right, or an offset such as -03:30. Use the"
              + " source's time and date-pattern");
    }
  }
}

package linetally.agent.source.expression;

import com.dashjoin.jsonata.Functions;
import com.dashjoin.jsonata.Utils;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches regular expressions within a bound. The library's limits and groups are not JSONata's.
 */
final class TextFunctions {

  private static final int MAX_MATCHES = 20_000;
  private static final Pattern REFERENCE = Pattern.compile("\\$(\\$|\\d\\d?)");

  private TextFunctions() {}

  /** Tries it on a text that can stop it, before the library does. */
  static long count(Pattern pattern, String text) {
    return pattern.matcher(new CountedText(text)).results().count();
  }

  private static List<MatchResult> matches(String text, Object pattern, @Nullable Object limit) {
    if (limit instanceof Number most && most.doubleValue() < 0) {
      throw new IllegalArgumentException("the limit of a function cannot be below 0");
    }
    if (pattern.equals("") || !(pattern instanceof String || pattern instanceof Pattern)) {
      throw new IllegalArgumentException(
          "a function needs a text or a regular expression to look for");
    }
    Pattern wanted =
        pattern instanceof Pattern given
            ? given
            : Pattern.compile((String) pattern, Pattern.LITERAL);
    long most =
        limit instanceof Number given ? (long) Math.ceil(given.doubleValue()) : Long.MAX_VALUE;
    long count = Math.min(most, count(wanted, text));
    if (count > MAX_MATCHES) {
      throw Bounds.tooMuch();
    }
    List<MatchResult> found = wanted.matcher(text).results().limit(count).toList();
    if (found.stream().skip(1).anyMatch(match -> match.group().isEmpty())) {
      throw new IllegalArgumentException("its regular expression matches an empty text");
    }
    return found;
  }

  private static Map<String, Object> object(MatchResult match) {
    Map<String, Object> object = new LinkedHashMap<>();
    object.put("match", match.group());
    object.put("index", match.start());
    object.put("groups", new ArrayList<>(groups(match).toList()));
    return object;
  }

  private static Stream<String> groups(MatchResult match) {
    return IntStream.rangeClosed(1, match.groupCount()).mapToObj(match::group);
  }

  static List<Object> match(String text, Object pattern, @Nullable Object limit) {
    List<Object> result = Utils.createSequence();
    matches(text, pattern, limit).forEach(match -> result.add(object(match)));
    return result;
  }

  static List<String> split(String text, Object pattern, @Nullable Object limit) {
    List<String> parts = new ArrayList<>();
    if (pattern.equals("")) {
      text.chars().forEach(c -> parts.add(Character.toString(c)));
    } else {
      int from = 0;
      for (MatchResult match : matches(text, pattern, limit)) {
        parts.add(text.substring(from, match.start()));
        from = match.end();
      }
      parts.add(text.substring(from));
    }
    return limit instanceof Number most
        ? new ArrayList<>(parts.subList(0, Math.min(parts.size(), most.intValue())))
        : parts;
  }

  static String replace(String text, Object pattern, Object replacement, @Nullable Object limit)
      throws Throwable {
    StringBuilder result = new StringBuilder();
    int from = 0;
    for (MatchResult match : matches(text, pattern, limit)) {
      Object piece =
          replacement instanceof String given
              ? pattern instanceof Pattern ? filled(given, match) : given
              : Functions.funcApply(replacement, new ArrayList<>(List.of(object(match))));
      if (!(piece instanceof String)) {
        throw new IllegalArgumentException("the function of $replace must give a text");
      }
      result.append(text, from, match.start()).append(piece);
      from = match.end();
      if (result.length() > Bounds.MAX_SIZE) {
        throw Bounds.tooMuch();
      }
    }
    return result.append(text, from, text.length()).toString();
  }

  /**
   * With the groups in place of $1 and so on. Two digits are one number if there is such a group.
   */
  private static String filled(String replacement, MatchResult match) {
    if (REFERENCE.matcher(replacement).results().count() * match.group().length()
        > Bounds.MAX_SIZE) {
      throw Bounds.tooMuch();
    }
    return REFERENCE
        .matcher(replacement)
        .replaceAll(
            reference -> {
              String digits = reference.group(1);
              if (digits.equals("$")) {
                return "\\$";
              }
              int length =
                  digits.startsWith("0") || Integer.parseInt(digits) > match.groupCount()
                      ? 1
                      : digits.length();
              int group = Integer.parseInt(digits.substring(0, length));
              String value = group > match.groupCount() ? null : match.group(group);
              return Matcher.quoteReplacement(
                  (value == null ? "" : value) + digits.substring(length));
            });
  }
}

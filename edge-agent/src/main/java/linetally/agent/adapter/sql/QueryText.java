package linetally.agent.adapter.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The site's query, split where its named values go. They are always bound as parameters. */
record QueryText(NamedText text) {
  private static final Pattern DIRTY =
      Pattern.compile("(?i)\\b(NOLOCK|READPAST|READUNCOMMITTED|SKIP\\s+LOCKED|WITH\\s+UR)\\b");
  private static final Pattern WRITES =
      Pattern.compile(
          "(?i)(?<![.\\[\\w])(INSERT|UPDATE|DELETE|MERGE|INTO|TRUNCATE|DROP|EXEC|EXECUTE)\\b|;");

  private static final Pattern ONE_TABLE =
      Pattern.compile(
          "(?is)SELECT\\s+(?:(?!\\bFROM\\b).)+\\sFROM\\s+([\\w.\"\\[\\]]+)(\\s+(AS\\s+)?\\w+)??\\s+WHERE\\b");

  static QueryText parse(String given) {
    QueryText query = split(given, "action_ids");
    if (query.places() < 1 || query.places() > 4) {
      throw new IllegalArgumentException(
          "it must filter by IN (:action_ids), in at most four places");
    }
    return query;
  }

  static QueryText parseRange(String given) {
    QueryText query = split(given, "from|to");
    if (!query.names().containsAll(List.of("from", "to"))) {
      throw new IllegalArgumentException("it must filter by a time >= :from and < :to");
    }
    return query;
  }

  static QueryText parseByKey(String given, List<String> key) {
    QueryText query = split(given, String.join("|", key));
    if (query.names().isEmpty()) {
      throw new IllegalArgumentException(
          "it must filter by the key's fields, such as " + key.get(0) + " = :" + key.get(0));
    }
    return query;
  }

  private static QueryText split(String given, String names) {
    String text = given.strip().replaceFirst(";$", "");
    String code = NamedText.code(text).replaceAll("\"[^\"]*\"", "_");
    if (!code.strip().matches("(?is)\\(?\\s*(SELECT|WITH)\\b.*") || WRITES.matcher(code).find()) {
      throw new IllegalArgumentException("it must be one SELECT that changes nothing");
    }
    Matcher dirty = DIRTY.matcher(code);
    if (dirty.find()) {
      throw new IllegalArgumentException(
          "with "
              + dirty.group()
              + " it can show rows that are rolled back, or miss rows that are there");
    }
    return new QueryText(NamedText.split(text, names));
  }

  List<String> names() {
    return text.names();
  }

  /** The table of a query that reads just one, as its rows are. */
  Optional<String> table() {
    Matcher plain = ONE_TABLE.matcher(text.parts().get(0));
    return plain.lookingAt() ? Optional.of(plain.group(1)) : Optional.empty();
  }

  /** Such a query with one more column. */
  QueryText with(String column) {
    List<String> longer = new ArrayList<>(text.parts());
    // On a line of its own, since the line before may end in a comment.
    longer.set(0, longer.get(0).replaceFirst("(?i)\\sFROM\\s", "\n, " + column + "$0"));
    return new QueryText(new NamedText(longer, names()));
  }

  String forIds(int count) {
    return text.with(place -> IdList.marks(count));
  }

  int places() {
    return names().size();
  }
}

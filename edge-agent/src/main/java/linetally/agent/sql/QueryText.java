package linetally.agent.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The site's query, split where the action ids go. They are always bound as parameters. */
record QueryText(List<String> parts) {
  private static final Pattern COMMENTS_AND_STRINGS =
      Pattern.compile("(?s)'[^']*'|\"[^\"]*\"|--[^\\n]*|/\\*.*?\\*/");
  private static final Pattern IDS = Pattern.compile(":action_ids\\b");
  private static final Pattern DIRTY =
      Pattern.compile("(?i)\\b(NOLOCK|READPAST|READUNCOMMITTED|SKIP\\s+LOCKED|WITH\\s+UR)\\b");
  private static final Pattern WRITES =
      Pattern.compile(
          "(?i)(?<![.\\[\\w])(INSERT|UPDATE|DELETE|MERGE|INTO|TRUNCATE|DROP|EXEC|EXECUTE)\\b|;");

  static QueryText parse(String given) {
    String text = given.strip().replaceFirst(";$", "");
    // Blanks of the same length keep the places of what is left.
    String code =
        COMMENTS_AND_STRINGS.matcher(text).replaceAll(match -> " ".repeat(match.group().length()));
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
    List<String> parts = new ArrayList<>();
    int end = 0;
    for (Matcher ids = IDS.matcher(code); ids.find(); end = ids.end()) {
      parts.add(text.substring(end, ids.start()));
    }
    parts.add(text.substring(end));
    if (parts.size() < 2 || parts.size() > 5) {
      throw new IllegalArgumentException(
          "it must filter by IN (:action_ids), in at most four places");
    }
    return new QueryText(parts);
  }

  String forIds(int count) {
    return String.join(String.join(",", Collections.nCopies(count, "?")), parts);
  }

  int places() {
    return parts.size() - 1;
  }
}

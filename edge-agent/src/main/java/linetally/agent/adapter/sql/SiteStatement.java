package linetally.agent.adapter.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.Template;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;

/**
 * The site's statement, and the templates of its named values. They are always bound as parameters.
 *
 * @param parts its text around the values
 * @param names of the values, in order
 * @param code its text without comments and strings, and with {@code :0}, {@code :1} for the values
 */
public record SiteStatement(
    List<String> parts, List<String> names, Map<String, Template> parameters, String code) {
  private static final Pattern NOT_CODE =
      Pattern.compile("'[^']*'|--[^\\n]*|(?s:/\\*.*?\\*/)|(\"[^\"]*\"|`[^`]*`)");
  private static final Pattern VALUE = Pattern.compile("(?<![:\\w]):([A-Za-z_]\\w*)");
  private static final Pattern CHANGES =
      Pattern.compile("(?is)(INSERT|UPDATE|DELETE|MERGE|REPLACE|WITH)\\b.*");
  private static final Pattern CALLS = Pattern.compile("(?is)(CALL|EXEC|EXECUTE|SELECT)\\b.*");
  private static final Pattern ENDS_TRANSACTION = Pattern.compile("(?i);|\\b(COMMIT|ROLLBACK)\\b");

  public static SiteStatement read(Section section) {
    Setting given = section.get("statement");
    String text = given.text().strip().replaceFirst(";$", "");
    // Blanks of the same length keep the places of what is left. A name in quotes stays.
    String code =
        NOT_CODE
            .matcher(text)
            .replaceAll(
                match ->
                    Matcher.quoteReplacement(
                        match.group(1) == null
                            ? " ".repeat(match.group().length())
                            : match.group().replaceAll("[:;?]", "_")));
    if (!(CHANGES.matcher(code.strip()).matches() || CALLS.matcher(code.strip()).matches())
        || ENDS_TRANSACTION.matcher(code).find()) {
      throw given.wrong(
          "must be one INSERT, UPDATE, DELETE, MERGE or CALL, with no COMMIT or ROLLBACK. Put"
              + " several steps into a procedure");
    }
    if (Pattern.compile("(?i)^\\s*(INSERT|UPDATE)\\s+(\\w+\\s+)?(IGNORE|DELAYED)\\b")
        .matcher(code)
        .find()) {
      throw given.wrong(
          "may not use IGNORE or DELAYED, with which the database cuts values short or drops rows"
              + " without an error");
    }
    if (code.contains("?") || Pattern.compile("\\{(data\\.|action_id})").matcher(text).find()) {
      throw given.wrong(
          "takes its values by name, such as :serial. Give each under parameters: {serial:"
              + " \"{data.serial}\"}");
    }
    Section templates = section.names("parameters");
    Map<String, Template> parameters =
        new TreeMap<>(Maps.toMap(templates.keys(), name -> templates.get(name).as(Template::new)));
    List<String> parts = new ArrayList<>();
    List<String> names = new ArrayList<>();
    StringBuilder numbered = new StringBuilder();
    int end = 0;
    for (Matcher found = VALUE.matcher(code); found.find(); end = found.end()) {
      if (!parameters.containsKey(found.group(1))) {
        throw given.wrong(
            "uses "
                + found.group()
                + ", which is not among the parameters"
                + Section.didYouMean(found.group(1), parameters.keySet()));
      }
      numbered.append(code, end, found.start()).append(':').append(names.size());
      parts.add(text.substring(end, found.start()));
      names.add(found.group(1));
    }
    parts.add(text.substring(end));
    for (String name : parameters.keySet()) {
      if (!names.contains(name)) {
        throw templates.get(name).wrong("is not used: the statement has no :" + name);
      }
    }
    return new SiteStatement(
        parts, names, parameters, numbered.append(code.substring(end)).toString().strip());
  }

  /** Whether it runs a procedure or a function, which does not say what it has changed. */
  boolean isCall() {
    return CALLS.matcher(code).matches();
  }

  /** A function is called by a SELECT, which has run it only if it gives a row. */
  boolean isProcedure() {
    return isCall() && !code.regionMatches(true, 0, "SELECT", 0, 6);
  }

  /** Whether it can go in a batch, which takes no statement that gives rows. */
  boolean givesNoRows() {
    return !isCall()
        && !Pattern.compile("(?i)^WITH\\b|\\b(RETURNING|OUTPUT)\\b").matcher(code).find();
  }

  /** The event's values, by name. */
  ObjectNode values(Fields event) throws BadEvent {
    ObjectNode values = Json.object();
    for (Map.Entry<String, Template> parameter : parameters.entrySet()) {
      values.set(parameter.getKey(), parameter.getValue().value(event));
    }
    return values;
  }

  /** It changes with the statement's words and with its templates, and not with their spacing. */
  String digest() {
    return Hashing.sha256()
        .hashString(String.join("?", parts).replaceAll("\\s+", " ") + names + parameters, UTF_8)
        .toString()
        .substring(0, 12);
  }
}

package linetally.agent.adapter.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.adapter.sql.dialect.Dialect;
import linetally.agent.adapter.sql.dialect.SqlName;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.Template;
import linetally.agent.rules.GuardRow;
import linetally.agent.support.settings.Section;
import linetally.agent.support.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * The site's statement, the templates of its values, and what shows that it has booked.
 *
 * @param code its text without comments and strings
 */
public record SiteStatement(
    NamedText text, Map<String, Template> parameters, String code, Kind kind, Effect effect) {
  public static final List<String> KEYS =
      List.of("statement", "parameters", "rows", "booked-when", "guard");

  private static final Pattern VERB =
      Pattern.compile("(?i)\\b(INSERT|REPLACE|UPDATE|DELETE|MERGE|CALL|EXEC|EXECUTE|SELECT)\\b");
  private static final Pattern ASKED_FOR = Pattern.compile("(?<![<>!])=[^:=<>]*+:(\\w+)");
  private static final Pattern BRACKETS = Pattern.compile("\\([^()]*\\)");
  private static final Pattern ENDS_TRANSACTION = Pattern.compile("(?i);|\\b(COMMIT|ROLLBACK)\\b");
  private static final Pattern OBJECT =
      Pattern.compile(
          "(?i)\\b(?:(?:INSERT|REPLACE|MERGE)(?:\\s+INTO)?|UPDATE|DELETE\\s+FROM|CALL|EXEC|EXECUTE|^SELECT(?:\\s+\\*\\s+FROM)?)\\s+(%s(?:\\.%1$s)*)"
              .formatted(SqlName.STEP));

  /** What it does last. */
  enum Kind {
    INSERT,
    /** Or a DELETE. */
    UPDATE,
    MERGE,
    PROCEDURE,
    /** It has run its function only if it gives a row. */
    SELECT
  }

  public static SiteStatement read(Section section, Dialect dialect) {
    Setting given = section.get("statement");
    String written = given.text().strip().replaceFirst(";$", "");
    String code = NamedText.code(written).strip();
    Kind kind = kind(code);
    if (kind == null || ENDS_TRANSACTION.matcher(code).find()) {
      throw given.wrong(
          "must be one INSERT, UPDATE, DELETE, MERGE or CALL, with no COMMIT or ROLLBACK. Put"
              + " several steps into a procedure");
    }
    if (Pattern.compile("(?i)^(INSERT|UPDATE)\\s+(\\w+\\s+)?(IGNORE|DELAYED)\\b")
        .matcher(code)
        .find()) {
      throw given.wrong(
          "may not use IGNORE or DELAYED, with which the database cuts values short or drops rows"
              + " without an error");
    }
    if (kind == Kind.SELECT && Pattern.compile("\\)\\s*\\.\\s*\\*").matcher(code).find()) {
      throw given.wrong(
          "would run its function once for each column that it returns. Write SELECT * FROM"
              + " book(...) in place of SELECT (book(...)).*");
    }
    if (code.contains("?") || Pattern.compile("\\{(data\\.|action_id})").matcher(written).find()) {
      throw given.wrong(
          "takes its values by name, such as :serial. Give each under parameters: {serial:"
              + " \"{data.serial}\"}");
    }
    Section templates = section.names("parameters");
    Map<String, Template> parameters =
        new TreeMap<>(Maps.toMap(templates.keys(), name -> templates.get(name).textTemplate()));
    NamedText text = NamedText.split(written, "[A-Za-z_]\\w*");
    for (String name : text.names()) {
      if (!parameters.containsKey(name)) {
        throw given.wrong(
            "uses :"
                + name
                + ", which is not among the parameters"
                + Section.didYouMean(name, parameters.keySet()));
      }
    }
    for (String name : parameters.keySet()) {
      if (!text.names().contains(name)) {
        throw templates.get(name).wrong("is not used: the statement has no :" + name);
      }
    }
    boolean returns =
        Pattern.compile("(?i)\\b(RETURNING\\b|OUTPUT\\s+(inserted\\.|deleted\\.|\\$action))")
            .matcher(outermost(code))
            .find();
    return new SiteStatement(
        text, parameters, code, kind, Effect.read(section, kind, returns, dialect));
  }

  private static @Nullable Kind kind(String code) {
    Matcher verb = VERB.matcher(outermost(code));
    if (!(code.regionMatches(true, 0, "WITH", 0, 4) ? verb.find() : verb.lookingAt())) {
      return null;
    }
    return switch (Ascii.toUpperCase(verb.group(1))) {
      case "INSERT", "REPLACE" -> Kind.INSERT;
      case "UPDATE", "DELETE" -> Kind.UPDATE;
      case "MERGE" -> Kind.MERGE;
      case "SELECT" -> Kind.SELECT;
      default -> Kind.PROCEDURE;
    };
  }

  /** Without all that stands in brackets. */
  private static String outermost(String code) {
    String outer = BRACKETS.matcher(code).replaceAll(" ");
    return outer.equals(code) ? code : outermost(outer);
  }

  /** Whether it runs a procedure or a function, which does not say what it has changed. */
  boolean isCall() {
    return kind == Kind.PROCEDURE || kind == Kind.SELECT;
  }

  /**
   * The parameters that say which row it changes: those that its WHERE asks for. Elsewhere that is
   * taken to be the first. An INSERT that only adds a row has none.
   */
  List<String> rowParameters() {
    if (kind == Kind.UPDATE) {
      String where = code.replaceFirst("(?is)^.*?\\bWHERE\\b", "");
      List<String> asked =
          ASKED_FOR
              .matcher(where)
              .results()
              .map(found -> found.group(1))
              .filter(parameters::containsKey)
              .toList();
      return asked.isEmpty() ? List.of("") : asked;
    }
    return kind == Kind.INSERT && !code.matches("(?is).*\\b(UPDATE|REPLACE)\\b.*")
        ? List.of()
        : text.names().stream().limit(1).toList();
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
    return hash(text.with(place -> "?").replaceAll("\\s+", " ") + text.names() + parameters)
        .substring(0, 12);
  }

  /** The table or the procedure that it books with. */
  String object() {
    Matcher object = OBJECT.matcher(code);
    return object.find() ? new SqlName(object.group(1)).own().toLowerCase(Locale.ROOT) : "";
  }

  /** Stands for that in a guard row, and so may never be made in another way. */
  String mark() {
    return GuardRow.BY_TABLE + hash(object()).substring(0, 11);
  }

  private static String hash(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString();
  }
}

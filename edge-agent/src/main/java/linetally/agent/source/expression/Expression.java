package linetally.agent.source.expression;

import com.dashjoin.jsonata.JException;
import com.dashjoin.jsonata.Jsonata;
import com.dashjoin.jsonata.Parser;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import linetally.agent.event.BadEvent;
import linetally.agent.support.CrashGuard;
import linetally.agent.support.Failures;

/** A JSONata expression. For one record it always gives the same result, or fails with a cause. */
public final class Expression {
  private static final int MAX_LENGTH = 20_000;
  private static final Pattern QUOTED =
      Pattern.compile(
          "(?s)\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'|`[^`]*+`|/\\*.*?\\*/");
  private static final Pattern CHANGING =
      Pattern.compile("(?<!\\w)\\$(now|millis|random|shuffle|eval)\\b");
  private static final Pattern TRANSFORM_OPERATOR = Pattern.compile("(^|~>|:=|[(;,])\\s*\\|");
  private static final Pattern WORD = Pattern.compile("(?<![$\\p{L}\\p{N}_])[\\p{L}\\p{N}_]+");

  /**
   * What an expression gave.
   *
   * @param value a missing node for nothing
   * @param heap about how many bytes the value takes
   * @param absent the fields that it looked for, and did not find
   * @param lacking those of them whose absence has made an =, an in or a condition false, or a
   *     count 0
   */
  public record Result(
      JsonNode value, long heap, Set<String> found, Set<String> absent, Set<String> lacking) {
    /** As JSONata has it: false, null, zero and what is empty are not. */
    public boolean isTrue() {
      return isTrue(value);
    }

    private static boolean isTrue(JsonNode value) {
      return value.isArray()
          ? value.valueStream().anyMatch(Result::isTrue)
          : value.isNumber()
              ? value.decimalValue().signum() != 0
              : value.isTextual()
                  ? !value.textValue().isEmpty()
                  : value.booleanValue() || !value.isEmpty();
    }
  }

  private final String text;
  private final Jsonata compiled;
  private final Map<Parser.Symbol, String> operators = new ConcurrentHashMap<>();

  /**
   * Reads it.
   *
   * @throws IllegalArgumentException with the cause
   */
  public Expression(String text) {
    if (text.isBlank() || text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("an expression has 1 to 20,000 characters");
    }
    this.text = text;
    this.compiled = compile(text);
    String code = QUOTED.matcher(text).replaceAll("_");
    Matcher changing = CHANGING.matcher(code);
    if (changing.find()) {
      throw new IllegalArgumentException(
          changing.group()
              + " is not allowed, because a record that is read again must give the same event");
    }
    if (TRANSFORM_OPERATOR.matcher(code).find()) {
      throw new IllegalArgumentException(
          "the operator | ... | rounds numbers, and is not allowed. Use $merge([$, {\"name\":"
              + " value}])");
    }
    compiled.setValidateInput(false);
    compiled.setOutputConvertNulls(false);
    CheckedFunctions.addTo(compiled);
  }

  private static Jsonata compile(String text) {
    try {
      return Jsonata.jsonata(text);
    } catch (RuntimeException | StackOverflowError e) {
      String place =
          e instanceof JException known && known.getLocation() >= 0
              ? " at character " + known.getLocation()
              : "";
      throw new IllegalArgumentException(
          "it is not valid JSONata" + place + " (" + cause(e) + ")", e);
    }
  }

  /**
   * Evaluates it.
   *
   * @param variables by their names without the dollar sign
   * @throws BadEvent with a cause that reads on from "The expression"
   */
  public Result evaluate(JsonNode record, Map<String, String> variables) throws BadEvent {
    return guarded(record, variables, true);
  }

  /** Whether it is true of one of many kinds of record. A field that is missing matches nothing. */
  public boolean matches(JsonNode record, Map<String, String> variables) throws BadEvent {
    return guarded(record, variables, false).isTrue();
  }

  private Result guarded(JsonNode record, Map<String, String> variables, boolean needsFields)
      throws BadEvent {
    return CrashGuard.PROCESS.run(
        text,
        record,
        () -> evaluate(record, variables, needsFields),
        cause -> BadEvent.malformed(cause + ". Make the expression simpler"));
  }

  private Result evaluate(JsonNode record, Map<String, String> variables, boolean needsFields)
      throws BadEvent {
    Evaluation evaluation = new Evaluation(operators, needsFields);
    Values values = evaluation.values;
    try {
      JsonNode value = values.toJson(evaluation.run(compiled, record, variables));
      return new Result(value, values.heap(), values.found(), values.absent(), evaluation.lacking);
    } catch (RuntimeException | StackOverflowError e) {
      throw BadEvent.malformed(cause(e));
    }
  }

  private static String cause(Throwable failure) {
    Throwable root = Throwables.getRootCause(failure);
    String message =
        root instanceof StackOverflowError ? "it is nested too deeply" : Failures.describe(root);
    // The library's messages say Object where JSONata's own say function.
    return Ascii.truncate(message.replaceAll("\\bObject\\b(?= [\"as])", "function"), 300, "...");
  }

  /** The words in it outside its strings, in order. Those of its fields are among them. */
  public Set<String> words() {
    return WORD.matcher(
            QUOTED.matcher(text).replaceAll(quoted -> quoted.group().startsWith("`") ? "$0" : " "))
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Stands for its text. */
  public String digest() {
    return Integer.toHexString(text.hashCode());
  }

  public boolean uses(String variable) {
    return Pattern.compile("\\$" + variable + "\\b").matcher(text).find();
  }

  @Override
  public String toString() {
    return text;
  }
}

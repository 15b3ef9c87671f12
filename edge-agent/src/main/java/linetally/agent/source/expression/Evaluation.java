package linetally.agent.source.expression;

import static java.util.Objects.requireNonNull;

import com.dashjoin.jsonata.Jsonata;
import com.dashjoin.jsonata.Parser;
import com.dashjoin.jsonata.Utils;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows each step of one evaluation, to keep it within its bounds and to check its operands. */
final class Evaluation {
  private static final int MAX_DEPTH = 300;
  private static final ThreadLocal<Evaluation> PRESENT = new ThreadLocal<>();

  /** A step that is under way, with what its last two inner steps gave. */
  private static final class Step {
    final String operator;
    final int missesBefore;
    final int nullsBefore;
    @Nullable Object left;
    @Nullable Object right;

    /** Whether it is a path whose items have become objects of variables. */
    boolean binds;

    /** The operator of its first inner step, once that is done. */
    String first = "";

    Step(String operator, Values values) {
      this.operator = operator;
      this.missesBefore = values.misses();
      this.nullsBefore = values.nulls();
    }

    boolean calls(String function) {
      return operator.equals("(") && first.endsWith(" value=" + function);
    }

    /** A path and a ? both have no operator, but only the second can start with a path. */
    boolean takesAsCondition(Step inner) {
      return operator.equals("and")
          || operator.equals("or")
          || calls("not")
          || calls("boolean")
          || (operator.equals("null") && first.isEmpty() && inner.operator.equals("null"));
    }
  }

  final Bounds bounds = new Bounds();
  final Values values = new Values();

  /** The names whose absence has made an =, an in or a condition false, or a count 0. */
  final Set<String> lacking = new LinkedHashSet<>();

  /** Why a check has stopped it. The library drops that cause behind an and or an or. */
  private @Nullable RuntimeException failure;

  private final Deque<Step> steps = new ArrayDeque<>();
  private final Map<Parser.Symbol, String> operators;
  private final boolean needsFields;

  /**
   * Prepares it.
   *
   * @param operators keeps those of the expression's steps
   * @param needsFields whether a comparison with a missing field is checked too
   */
  Evaluation(Map<Parser.Symbol, String> operators, boolean needsFields) {
    this.operators = operators;
    this.needsFields = needsFields;
  }

  /** Of this thread. The library hands its functions nothing else to go by. */
  static Evaluation present() {
    return requireNonNull(PRESENT.get());
  }

  @Nullable Object run(Jsonata expression, JsonNode record, Map<String, String> variables) {
    Jsonata.Frame frame = expression.createFrame();
    variables.forEach(frame::bind);
    frame.setEvaluateEntryCallback((symbol, input, scope) -> checked(() -> enter(symbol, input)));
    frame.setEvaluateExitCallback(
        (symbol, input, scope, result) -> checked(() -> leave(symbol, result)));
    PRESENT.set(this);
    try {
      Object result = expression.evaluate(values.toJsonata(record), frame);
      if (failure != null) {
        throw failure;
      }
      return result;
    } catch (RuntimeException e) {
      throw failed(e);
    } finally {
      PRESENT.remove();
    }
  }

  /** Returns the first cause that has stopped it. */
  RuntimeException failed(Throwable cause) {
    if (failure == null) {
      failure = cause instanceof RuntimeException known ? known : new IllegalStateException(cause);
    }
    return failure;
  }

  private void checked(Runnable check) {
    try {
      check.run();
    } catch (RuntimeException e) {
      throw failed(e);
    }
  }

  private void enter(Parser.Symbol symbol, @Nullable Object input) {
    bounds.step();
    if (steps.size() > MAX_DEPTH) {
      throw Bounds.tooLong();
    }
    String operator = operators.computeIfAbsent(symbol, Evaluation::operator);
    if (operator.equals("**")) {
      bounds.reads(input);
    }
    if (operator.endsWith(" value=groups")
        && input instanceof Map<?, ?> match
        && !match.containsKey("index")
        && match.containsKey("next")) {
      throw new IllegalArgumentException("only $match gives the groups of a regular expression");
    }
    steps.push(new Step(operator, values));
  }

  /** The library shows a step's operator only in its text, such as "Infix null value=!=". */
  private static String operator(Parser.Symbol symbol) {
    return symbol.toString().replaceFirst("^\\w* (null|\\*\\*) value=", "");
  }

  private void leave(Parser.Symbol symbol, @Nullable Object given) {
    Step step = steps.pop();
    Step outer = steps.peek();
    Object result = unwrapped(given);
    if (Comparisons.OPERATORS.contains(step.operator)
        && (needsFields || (step.left != null && step.right != null))) {
      String absent = values.misses() > step.missesBefore ? values.lastAbsent() : "";
      if (Comparisons.isFalseForLack(step.operator, step.left, step.right, absent)) {
        lacking.add(absent);
      }
    }
    if (needsFields && step.operator.equals("!=") && values.nulls() > step.nullsBefore) {
      Comparisons.checkNull(step.left, step.right, values.lastNull());
    }
    if (outer == null) {
      bounds.gave(result, 1);
      return;
    }
    if (needsFields && outer.takesAsCondition(step)) {
      Comparisons.checkCondition(result);
    }
    if (result == null
        && values.misses() > step.missesBefore
        && (outer.takesAsCondition(step) || outer.calls("count"))) {
      lacking.add(values.lastAbsent());
    }
    outer.first = outer.first.isEmpty() ? step.operator : outer.first;
    outer.binds |= symbol.tuple != null;
    boolean makesObjects =
        (outer.binds && !(result instanceof Boolean)) || step.operator.equals("{");
    bounds.gave(
        result, makesObjects ? Bounds.OBJECT : step.operator.equals("..") ? Bounds.NUMBER : 1);
    outer.left = outer.right;
    outer.right = result;
    if ((result instanceof List || result instanceof Map)
        && (outer.operator.equals("&") || Comparisons.OPERATORS.contains(outer.operator))) {
      bounds.reads(result);
    }
    if (outer.left instanceof Pattern pattern && result instanceof String text) {
      TextFunctions.count(pattern, text);
    } else if (outer.operator.equals("~>")
        && result instanceof Pattern pattern
        && outer.left instanceof String text) {
      TextFunctions.count(pattern, text);
    }
  }

  /** The library tells of a result before it takes a single item out of its list. */
  private static @Nullable Object unwrapped(@Nullable Object result) {
    return result instanceof Utils.JList<?> list
            && list.sequence
            && !list.tupleStream
            && (list.isEmpty() || (list.size() == 1 && !list.keepSingleton))
        ? list.isEmpty() ? null : list.get(0)
        : result;
  }
}

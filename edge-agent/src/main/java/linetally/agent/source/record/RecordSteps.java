package linetally.agent.source.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.source.expression.Expression;
import linetally.agent.support.settings.Section;
import org.jspecify.annotations.Nullable;

/** A source's {@code where} and {@code transform}. */
public record RecordSteps(@Nullable Expression where, @Nullable Expression transform) {
  public static final List<String> KEYS = List.of("where", "transform");

  private static final int MAX_RESULTS = 1_000;

  /** An object whose first name is written out, alone or at the end of a path. */
  private static final Pattern PLAIN_OBJECT =
      Pattern.compile("(?s)\\s*([^{(]*\\.)?\\{\\s*[\"'].*}\\s*");

  public static RecordSteps read(Section section) {
    return new RecordSteps(expression(section, "where"), expression(section, "transform"));
  }

  private static @Nullable Expression expression(Section section, String key) {
    return section.find(key).map(text -> text.as(Expression::new)).orElse(null);
  }

  /**
   * Keeps or skips a record, and reshapes it.
   *
   * @param fault why it can give no event, or nothing. It can be skipped all the same.
   */
  public TransformResult apply(ObjectNode record, String fault, Map<String, String> variables) {
    boolean ofFile = variables.containsKey("file");
    Asked asked = new Asked("", Set.of(), Set.of(), Set.of(), "", "", ofFile);
    boolean skipped = false;
    if (where != null) {
      try {
        Expression.Result result =
            decided(where.evaluate(record, variables), record, !fault.isEmpty());
        skipped = !result.isTrue();
        Set<String> absent = skipped && fault.isEmpty() ? result.absent() : Set.of();
        String kind =
            absent.isEmpty()
                ? ""
                : Fingerprint.shortDigest(names(record).sorted().distinct().toList().toString());
        String topic =
            Optional.ofNullable(variables.get("topic")).map(Fingerprint::shortDigest).orElse("");
        asked =
            new Asked(
                where.digest(), result.found(), absent, result.lacking(), kind, topic, ofFile);
      } catch (BadEvent e) {
        return TransformResult.faulty(
            fault.isEmpty() ? "The source's where fails: " + e.getMessage() + "." : fault);
      }
    }
    TransformResult shaped =
        fault.isEmpty() ? transformed(record, variables) : TransformResult.faulty(fault);
    return new TransformResult(
        shaped.results(), skipped || shaped.skipped(), shaped.fault(), shaped.heap(), asked);
  }

  /** Of its fields, at any depth. */
  private static Stream<String> names(JsonNode value) {
    return Stream.concat(
        value.propertyStream().map(Map.Entry::getKey),
        value.valueStream().flatMap(RecordSteps::names));
  }

  private static Expression.Result decided(
      Expression.Result result, ObjectNode record, boolean faulty) throws BadEvent {
    // A row of one cell is a marker. A longer one may have lost the very cell that would keep it.
    if (!result.absent().isEmpty()
        && (faulty ? record.size() > 1 : result.value().isMissingNode())) {
      throw BadEvent.malformed(
          "it is neither true nor false"
              + becauseOf(result)
              + ". Correct the name, or ask with $exists first");
    }
    if (result.value().isNull()
        || (result.value().isTextual() && result.value().asText().matches("(?i)false|0"))) {
      throw BadEvent.malformed(
          "it gives "
              + result.value()
              + ", which is neither true nor false. Compare the field with a value");
    }
    return result;
  }

  private static String becauseOf(Expression.Result result) {
    return result.absent().stream()
        .findFirst()
        .map(name -> ", and the record has no field " + Ascii.truncate(name, 80, "..."))
        .orElse("");
  }

  private TransformResult transformed(ObjectNode record, Map<String, String> variables) {
    if (transform == null) {
      return new TransformResult(List.of(record), false, "", 0, null);
    }
    try {
      Expression.Result result = transform.evaluate(record, variables);
      if (result.value().isArray() && result.value().isEmpty() && result.absent().isEmpty()) {
        // Such as a shot with no part. With a missing field, it may be a misspelled name instead.
        return new TransformResult(
            List.of(), true, "The source's transform gives an empty list.", 0, null);
      }
      List<ObjectNode> objects = objects(result);
      Set<String> lacking = Sets.difference(result.lacking(), result.found());
      if (!lacking.isEmpty()) {
        throw BadEvent.malformed(
            "it compares, tests or counts the field %s, which the record does not have. Correct the name, or ask with $exists first"
                .formatted(Ascii.truncate(lacking.iterator().next(), 80, "...")));
      }
      return new TransformResult(objects, false, "", result.heap(), null);
    } catch (BadEvent e) {
      return TransformResult.faulty("The source's transform fails: " + e.getMessage() + ".");
    }
  }

  private static List<ObjectNode> objects(Expression.Result result) throws BadEvent {
    JsonNode value = result.value();
    if (value.isMissingNode() || (value.isContainerNode() && value.isEmpty())) {
      throw BadEvent.malformed(
          "it gives nothing" + becauseOf(result) + ". To skip a record, use where");
    }
    if (value.isArray() && value.size() > MAX_RESULTS) {
      throw BadEvent.malformed("it gives " + value.size() + " objects, and the limit is 1,000");
    }
    List<ObjectNode> objects = new ArrayList<>();
    for (JsonNode item : value.isArray() ? value : List.of(value)) {
      if (!(item instanceof ObjectNode object)) {
        throw BadEvent.malformed(
            "it gives " + Json.quoted(item) + ", and must give an object or a list of them");
      }
      objects.add(object);
    }
    return objects;
  }

  private Stream<Expression> all() {
    return Stream.of(where, transform).filter(Objects::nonNull);
  }

  /** Every word of the expressions, the transform's first. */
  public List<String> words() {
    return Stream.of(transform, where)
        .filter(Objects::nonNull)
        .flatMap(one -> one.words().stream())
        .toList();
  }

  public boolean uses(String variable) {
    return all().anyMatch(one -> one.uses(variable));
  }

  /** Whether the transform's own text shows that its objects have no field of this name. */
  public boolean neverGives(String name) {
    return transform != null
        && PLAIN_OBJECT.matcher(transform.toString()).matches()
        && !transform.toString().contains('"' + name + '"')
        && !transform.toString().contains("'" + name + "'");
  }

  /** Empty if there are no steps. */
  String settings() {
    return all().map(one -> "\n" + one).collect(Collectors.joining());
  }
}

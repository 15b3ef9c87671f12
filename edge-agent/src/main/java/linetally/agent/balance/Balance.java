package linetally.agent.balance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.files.Spool;
import linetally.agent.ledger.Delivery;
import linetally.agent.support.Words;

/** A period's sums and discrepancies. The latter are in a temporary file, so any number fits. */
public final class Balance implements AutoCloseable {
  /** What a worksheet holds. More are only counted. */
  private static final int MAX_LISTED = 1_000_000;

  /** Producers name their own sources, so there can be any number. */
  private static final int MAX_LINES = 1_000;

  /** What a line of sums is about. */
  public record Line(String route, String source) {}

  private final Period period;
  private final ZoneId zone;
  private final String quantityField;
  private final Instant made = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  private final Sums total = new Sums();
  private final Map<Line, Sums> lines =
      new TreeMap<>(Comparator.comparing(Line::route).thenComparing(Line::source));
  private final Verdict verdict;
  private final Spool discrepancies = new Spool();
  private final Map<String, Long> skipped = new TreeMap<>();
  private long withoutQuantity;
  private boolean alsoDeliveries;

  Balance(Period period, ZoneId zone, String quantityField) throws IOException {
    this.period = period;
    this.zone = zone;
    this.verdict = new Verdict(zone);
    this.quantityField = quantityField.replaceFirst("^data\\.", "");
  }

  void count(Delivery delivery, Fields fields) {
    JsonNode value = fields.value("data." + quantityField);
    // A result file's column is text unless its source lists it among the numbers.
    BigDecimal quantity =
        value.isNumber()
            ? value.decimalValue()
            : value.asText().matches("-?\\d{1,30}(\\.\\d{1,30})?")
                ? new BigDecimal(value.asText())
                : null;
    withoutQuantity += quantity == null && !delivery.also() ? 1 : 0;
    alsoDeliveries |= delivery.also();
    verdict.count(1, Category.of(delivery.history().status()).open() ? 1 : 0);
    Line line = new Line(delivery.route(), fields.source());
    boolean hasRoom = lines.size() < MAX_LINES || lines.containsKey(line);
    Line shown = hasRoom ? line : new Line(line.route(), "(other sources)");
    Sums own = lines.computeIfAbsent(shown, key -> new Sums());
    for (Sums sums : delivery.also() ? List.of(own) : List.of(total, own)) {
      sums.add(
          Category.of(delivery.history().status()), requireNonNullElse(quantity, BigDecimal.ZERO));
    }
  }

  void skipped(Line line, long records) {
    if (records > 0) {
      skipped.put(line.source(), records);
      total.skip(records);
      lines.computeIfAbsent(line, key -> new Sums()).skip(records);
    }
  }

  void add(Discrepancy discrepancy) {
    verdict.add(discrepancy.kind(), 1);
    try {
      if (discrepancies.size() < MAX_LISTED && !discrepancies.full()) {
        discrepancies.add(Json.bytes(discrepancy.json()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Verdict verdict() {
    return verdict;
  }

  /** What a reader should know beside the verdict. */
  public List<String> notes() {
    List<String> notes = new ArrayList<>(verdict.notes());
    if (period.to().isAfter(made)) {
      notes.add("The period is not over yet.");
    }
    skipped.forEach(
        (source, records) ->
            notes.add(
                "Records of source %s that its where has skipped: %d.".formatted(source, records)));
    if (alsoDeliveries) {
      notes.add(
          "The total counts each event once, as it stands on its first route. The verdict covers"
              + " the also routes too.");
    }
    if (withoutQuantity > 0) {
      String events = "Events with no number in their field " + quantityField;
      notes.add(events + ", which add nothing to it: " + withoutQuantity + ".");
    }
    if (verdict.discrepancies() > discrepancies.size()) {
      notes.add(
          "Only the first "
              + discrepancies.size()
              + " remarks are listed. Choose a shorter period.");
    }
    return notes;
  }

  public Period period() {
    return period;
  }

  public String title() {
    return period.words(zone);
  }

  public Instant made() {
    return made;
  }

  public String quantityField() {
    return quantityField;
  }

  public Sums total() {
    return total;
  }

  public Map<Line, Sums> lines() {
    return Collections.unmodifiableMap(lines);
  }

  public int discrepancyCount() {
    return discrepancies.size();
  }

  public Discrepancy discrepancy(int index) throws IOException {
    return Discrepancy.of(Json.tree(discrepancies.get(index)));
  }

  /** Writes it as one JSON object, whose last field is the remarks. It leaves the stream open. */
  public void writeJson(ObjectNode first, OutputStream out) throws IOException {
    ObjectNode head = first.put("result", Words.of(verdict.result()));
    head.put("balanced", verdict.result() == Verdict.Result.BALANCED);
    head.put("verdict", verdict.sentence()).put("title", title());
    head.put("from", period.from().toString()).put("to", period.to().toString());
    head.put("shift", period.shift())
        .put("created_at", made.toString())
        .put("quantity_field", quantityField);
    head.put("open", verdict.open()).put("differences", verdict.differences());
    notes().forEach(head.putArray("notes")::add);
    head.set("total", total.json());
    ArrayNode list = head.putArray("lines");
    lines.forEach(
        (line, sums) ->
            list.addObject()
                .put("route", line.route())
                .put("source", line.source())
                .setAll(sums.json()));
    try (JsonGenerator json =
        Json.MAPPER.createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
      json.writeStartObject();
      for (Map.Entry<String, JsonNode> field : head.properties()) {
        json.writeObjectField(field.getKey(), field.getValue());
      }
      json.writeArrayFieldStart("remarks");
      for (int i = 0; i < discrepancies.size(); i++) {
        json.writeRawValue(new String(discrepancies.get(i), UTF_8));
      }
      json.writeEndArray();
      json.writeEndObject();
    }
  }

  @Override
  public void close() throws IOException {
    discrepancies.close();
  }
}

package linetally.agent.review.balance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Revision;
import linetally.agent.review.PartNames;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.State;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.Words;
import linetally.agent.support.text.Language;
import linetally.agent.support.text.Phrase;
import org.jspecify.annotations.Nullable;

/** A period's sums and remarks. */
public final class Balance implements AutoCloseable {
  /** Producers name their own sources, so there can be any number. */
  private static final int MAX_LINES = 1_000;

  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,30}(\\.\\d{1,30})?");

  /** What a line of sums is about. */
  public record Line(String route, String source) {}

  private final Period period;
  private final ZoneId zone;
  private final String quantityField;
  private final Instant made = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  private final Sums total = new Sums();
  private final Map<Line, Sums> lines =
      new TreeMap<>(Comparator.comparing(Line::route).thenComparing(Line::source));
  private final Verdict verdict = new Verdict();
  private final Remarks remarks = new Remarks();
  private final Multiset<Discrepancy.Kind> ofOpenEvents =
      EnumMultiset.create(Discrepancy.Kind.class);
  private final PartNames names;
  private final Map<String, Long> skipped = new TreeMap<>();
  private final Map<Line, Long> stationCounts = new HashMap<>();
  private final Set<String> noParts = new HashSet<>();
  private boolean allCounted = true;
  private long withoutQuantity;
  private boolean alsoDeliveries;

  /** It does not depend on the order in which things are added. */
  private long digest;

  private List<Revision> revisions = List.of();

  Balance(Period period, BalanceSettings settings, String quantityField) throws IOException {
    this.period = period;
    this.zone = settings.zone();
    this.names = settings.names();
    this.quantityField = quantityField.replaceFirst("^data\\.", "");
  }

  @Nullable BigDecimal quantity(Fields fields) {
    return number(fields.value("data." + quantityField));
  }

  /** The entry's own quantity, or null if it has no such field. An empty one is 0. */
  @Nullable BigDecimal quantity(StoreEntry entry) {
    String wanted = quantityField.replace('.', '_');
    return entry.values().entrySet().stream()
        .filter(
            field ->
                field.getKey().replace('.', '_').equalsIgnoreCase(wanted)
                    && !field.getValue().isMissingNode())
        .findFirst()
        .map(field -> requireNonNullElse(number(field.getValue()), BigDecimal.ZERO))
        .orElse(null);
  }

  private static @Nullable BigDecimal number(JsonNode value) {
    // A result file's column is text unless its source lists it among the numbers.
    return value.isNumber()
        ? value.decimalValue()
        : NUMBER.matcher(value.asText()).matches() ? new BigDecimal(value.asText()) : null;
  }

  /**
   * Adds an event of the period to the sums.
   *
   * @param result the store's answer, or null if there is none
   * @param stored the sum of its entries' own quantities, if they give those
   */
  void count(
      Delivery delivery,
      Fields fields,
      @Nullable LookupResult result,
      @Nullable BigDecimal stored) {
    BigDecimal given = quantity(fields);
    BigDecimal quantity = requireNonNullElse(given, BigDecimal.ZERO);
    Category category = Category.of(delivery.history().status());
    withoutQuantity += given == null && !delivery.also() ? 1 : 0;
    alsoDeliveries |= delivery.also();
    verdict.count(1, 0);
    note(delivery.event().actionId().text(), delivery.route(), category.key());
    Sums own = line(new Line(delivery.route(), fields.source()));
    for (Sums sums : delivery.also() ? List.of(own) : List.of(total, own)) {
      sums.add(category, quantity);
      if (result == null) {
        sums.notLookedUp();
      } else {
        sums.store(result.count(), stored);
      }
    }
  }

  private Sums line(Line line) {
    boolean hasRoom = lines.size() < MAX_LINES || lines.containsKey(line);
    return lines.computeIfAbsent(
        hasRoom ? line : new Line(line.route(), "(other sources)"), key -> new Sums());
  }

  private void note(String... facts) {
    digest += Hashing.farmHashFingerprint64().hashString(String.join("\n", facts), UTF_8).asLong();
  }

  /**
   * Notes a station's own count, if there is one.
   *
   * @param ofParts whether it belongs in the total
   */
  void made(Line line, boolean ofParts, Optional<Long> count) {
    count.filter(all -> all > 0).ifPresent(all -> line(line));
    count.ifPresent(all -> stationCounts.put(line, all));
    if (!ofParts) {
      noParts.add(line.source());
    } else if (count.isEmpty()) {
      allCounted = false;
    }
  }

  /** What the station of a line has counted, or with no route all stations of parts. */
  public Optional<Long> stationCount(Line line) {
    if (!line.route().isEmpty()) {
      return Optional.ofNullable(stationCounts.get(line));
    }
    Map<Line, Long> parts = Maps.filterKeys(stationCounts, one -> !noParts.contains(one.source()));
    Set<String> known =
        stationCounts.keySet().stream().map(Line::source).collect(Collectors.toSet());
    boolean whole =
        allCounted
            && !parts.isEmpty()
            && lines.keySet().stream()
                .map(Line::source)
                .allMatch(
                    source ->
                        source.isEmpty() || known.contains(source) || noParts.contains(source));
    return whole
        ? Optional.of(parts.values().stream().mapToLong(Long::longValue).sum())
        : Optional.empty();
  }

  void skipped(Line line, long records) {
    if (records > 0) {
      skipped.put(line.source(), records);
      total.skip(records);
      lines.computeIfAbsent(line, key -> new Sums()).skip(records);
    }
  }

  /**
   * Lists an event.
   *
   * @param becomesCase whether its route is asked to look it up again
   */
  void add(Discrepancy.Remark remark, Delivery delivery, Fields fields, boolean becomesCase) {
    if (!delivery.history().status().settled()) {
      ofOpenEvents.add(remark.kind());
    }
    add(
        new Discrepancy(
            remark.kind(),
            delivery.event().actionId().text(),
            delivery.route(),
            fields.source(),
            fields.id(),
            remark.detail(),
            names.of(fields),
            quantity(fields),
            delivery.history().status().state() == State.CONFIRMED
                && !becomesCase
                && remark.canBeCase()));
  }

  void add(Discrepancy discrepancy) {
    verdict.add(discrepancy.kind(), 1);
    remarks.add(discrepancy);
    note(
        Words.of(discrepancy.kind()),
        discrepancy.actionId(),
        discrepancy.source(),
        discrepancy.id());
    if (discrepancy.kind() == Discrepancy.Kind.NEVER_SENT) {
      List.of(total, line(new Line(discrepancy.route(), "")))
          .forEach(sums -> sums.store(1, discrepancy.quantity()));
    }
  }

  /**
   * How many remarks of a kind the ledger does not show by itself, as it does for an open event.
   */
  long unnoticed(Discrepancy.Kind kind) {
    return verdict.count(kind) - ofOpenEvents.count(kind);
  }

  public Verdict verdict() {
    return verdict;
  }

  /** It changes with any event's heading, and with any remark. */
  public String digest() {
    return Long.toHexString(digest);
  }

  /** This balance as a signature or, with no name, as a change. */
  Revision revision(String by, String note) {
    return new Revision(
        System.currentTimeMillis(),
        by,
        note,
        Words.of(verdict.result()),
        total.recorded().events(),
        total.storedEvents().map(BigDecimal::longValue).orElse(null),
        digest());
  }

  void setRevisions(List<Revision> all) {
    revisions = all;
  }

  /** The period's signatures and changes when this was drawn, oldest first. */
  public List<Revision> revisions() {
    return revisions;
  }

  /** Whether it is signed, and has not changed since. */
  public boolean isSigned() {
    return !revisions.isEmpty() && revisions.get(revisions.size() - 1).isSignature();
  }

  public boolean isOver() {
    return !period.to().isAfter(made);
  }

  /** What a reader should know beside the verdict. */
  public List<Phrase> notes() {
    List<Phrase> notes = new ArrayList<>(verdict.notes());
    if (!isOver()) {
      notes.add(Phrase.of("note.not-over"));
    }
    skipped.forEach((source, records) -> notes.add(Phrase.of("note.skipped", source, records)));
    if (alsoDeliveries) {
      notes.add(Phrase.of("note.also"));
    }
    if (withoutQuantity > 0) {
      notes.add(Phrase.of("note.no-quantity", quantityField, withoutQuantity));
    }
    if (total.storedEvents().isPresent()
        && total.storedQuantity().isEmpty()
        && withoutQuantity < total.recorded().events()) {
      notes.add(Phrase.of("note.no-store-quantity", quantityField));
    }
    if (verdict.discrepancies() > remarks.size()) {
      notes.add(Phrase.of("note.cut", remarks.size()));
    }
    notes.addAll(Signatures.describe(revisions));
    return notes;
  }

  ZoneId zone() {
    return zone;
  }

  public Period period() {
    return period;
  }

  public Phrase title() {
    return period.words(zone);
  }

  /** A name for its file or folder, which no other period has. */
  public String fileName(String agent) {
    return agent + "-balance-" + period.fileName(zone);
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

  /** Every line, and last the total, which has this name in place of a source. */
  public List<Map.Entry<Line, Sums>> linesAndTotal(String name) {
    return Stream.concat(lines.entrySet().stream(), Stream.of(Map.entry(new Line("", name), total)))
        .toList();
  }

  public Remarks remarks() {
    return remarks;
  }

  /** Writes it as one JSON object, whose last field is the remarks. It leaves the stream open. */
  public void writeJson(ObjectNode first, OutputStream out) throws IOException {
    Language english = Language.ENGLISH.in(zone);
    ObjectNode head = first.put("result", Words.of(verdict.result()));
    head.put("balanced", verdict.result() == Verdict.Result.BALANCED);
    head.put("verdict", english.say(verdict.sentence())).put("title", english.say(title()));
    head.put("from", period.from().toString()).put("to", period.to().toString());
    head.put("shift", period.shift())
        .put("created_at", made.toString())
        .put("quantity_field", quantityField);
    head.put("open", verdict.open()).put("differences", verdict.differences());
    notes().stream().map(english::say).forEach(head.putArray("notes")::add);
    head.put("signed", isSigned());
    head.set("total", total.json(stationCount(new Line("", ""))));
    ArrayNode list = head.putArray("lines");
    lines.forEach(
        (line, sums) ->
            list.addObject()
                .put("route", line.route())
                .put("source", line.source())
                .setAll(sums.json(stationCount(line))));
    try (JsonGenerator json =
        Json.MAPPER.createGenerator(out).disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)) {
      json.writeStartObject();
      for (Map.Entry<String, JsonNode> field : head.properties()) {
        json.writeObjectField(field.getKey(), field.getValue());
      }
      json.writeArrayFieldStart("remarks");
      for (Discrepancy remark : remarks.all()) {
        json.writeRawValue(Json.write(remark.json(english)));
      }
      json.writeEndArray();
      json.writeEndObject();
    }
  }

  @Override
  public void close() throws IOException {
    remarks.close();
  }
}

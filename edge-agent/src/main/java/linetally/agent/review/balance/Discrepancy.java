package linetally.agent.review.balance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Optional;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.review.Part;
import linetally.agent.review.Timeline;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RecordedLookup;
import linetally.agent.rules.State;
import linetally.agent.support.Words;
import linetally.agent.support.text.Language;
import linetally.agent.support.text.Phrase;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a balance lists. A text that does not apply is empty.
 *
 * @param id the producer's id of an event, the store's id of an entry, or a gap's number
 * @param part absent unless it is about an event
 * @param confirmed whether the ledger has the event as confirmed, and a person can ask for its case
 */
public record Discrepancy(
    Kind kind,
    String actionId,
    String route,
    String source,
    String id,
    Phrase detail,
    @Nullable Part part,
    @Nullable BigDecimal quantity,
    boolean confirmed) {
  /** What it is about, worst first. */
  public enum Kind {
    DOUBLED,
    MISSING,
    DIFFERENT,
    /** An entry that the ledger never sent. */
    NEVER_SENT,
    GAP,
    /** An open event of the period, with nothing else to be said of it. */
    PENDING,
    /** An open event that is not dated in the period, and may have been made in it. */
    OPEN,
    /** A gap that a person has explained. */
    EXPLAINED,
    /** An entry that differs, and that a person has seen and confirmed. */
    DECIDED,
    CANCELLED,
    REMEDIATED;

    /** Whether the store's count is known, or feared, to be wrong. */
    public boolean differs() {
      return compareTo(GAP) <= 0;
    }

    /** What a person has closed is listed, and does not keep a period from balancing. */
    public boolean closed() {
      return compareTo(EXPLAINED) >= 0;
    }
  }

  /** What there is to say about an event. */
  record Remark(Kind kind, Phrase detail, boolean canBeCase) {
    Remark(Kind kind, Phrase detail) {
      this(kind, detail, true);
    }
  }

  /**
   * Holds an event against the store. Each event has one remark at most.
   *
   * @param result the store's fresh answer, or null if it could not be asked
   */
  static Optional<Remark> remark(History history, @Nullable LookupResult result) {
    State state = history.status().state();
    if (state == State.CANCELLED || state == State.REMEDIATED) {
      RecordedLookup saw = history.reliable();
      boolean hadEntry = state == State.REMEDIATED && saw != null && saw.result().showsEntry();
      if (hadEntry && result != null && result.kind() == LookupResult.Kind.NOT_SEEN) {
        return Optional.of(new Remark(Kind.MISSING, Phrase.of("remark.gone")));
      }
      int known = state == State.CANCELLED || saw == null ? 0 : saw.result().count();
      return Optional.of(
          result == null || result.count() <= known
              ? new Remark(
                  state == State.CANCELLED ? Kind.CANCELLED : Kind.REMEDIATED, decision(history))
              : new Remark(
                  result.count() > 1 ? Kind.DOUBLED : Kind.DIFFERENT,
                  Phrase.about("remark.though", state, Timeline.lookupResult(result))));
    }
    return Optional.ofNullable(
            result == null || state == State.DELIVERED ? null : difference(history, result))
        .or(
            () ->
                history.status().settled()
                    ? Optional.empty()
                    : Optional.of(new Remark(Kind.PENDING, Timeline.status(history.status()))));
  }

  private static @Nullable Remark difference(History history, LookupResult result) {
    Reason reason = history.status().reason();
    return switch (result.kind()) {
      case SEVERAL -> new Remark(Kind.DOUBLED, Timeline.lookupResult(result));
      case DIFFERENT ->
          history.wasConfirmedDespite(result)
              ? new Remark(
                  Kind.DECIDED,
                  Phrase.of("remark.decided", Timeline.lookupResult(result), decision(history)))
              : new Remark(Kind.DIFFERENT, Timeline.lookupResult(result));
      case ONCE, UNRELIABLE -> null;
      case NOT_SEEN ->
          history.status().confirmedBy() == DeliveryStatus.Confirmer.PERSON || history.reopened()
              ? new Remark(Kind.MISSING, Phrase.of("remark.no-entry", decision(history)))
              : history.seen()
                  ? new Remark(Kind.MISSING, Phrase.of("remark.gone"))
                  : reason != null && reason.isDoubt()
                      ? new Remark(Kind.MISSING, Phrase.of("remark.not-seen"))
                      : null;
    };
  }

  private static Phrase decision(History history) {
    return history.decisions().isEmpty()
        ? Phrase.plain("")
        : Timeline.decision(history.decisions().get(history.decisions().size() - 1));
  }

  static Discrepancy of(
      Kind kind,
      String actionId,
      String route,
      String source,
      String id,
      Phrase detail,
      @Nullable BigDecimal quantity) {
    return new Discrepancy(kind, actionId, route, source, id, detail, null, quantity, false);
  }

  static Discrepancy of(String source, GapEntry entry) {
    Phrase detail = span(entry.gap());
    GapEntry.Explanation why = entry.explanation();
    if (why != null) {
      detail =
          why.quantity() == null
              ? Phrase.of("gap.explained", detail, why.by(), why.note())
              : Phrase.of(
                  "gap.explained-with-quantity",
                  detail,
                  why.by(),
                  why.note(),
                  why.quantity().toPlainString());
    }
    return of(
        why == null ? Kind.GAP : Kind.EXPLAINED,
        "",
        "",
        source,
        Long.toString(entry.number()),
        detail,
        null);
  }

  /** When parts may have been missed, and why. */
  public static Phrase span(Gap gap) {
    Instant end = Instant.ofEpochMilli(gap.end());
    return gap.start() == null
        ? Phrase.of("gap.until", end, gap.detail())
        : Phrase.of("gap.between", Instant.ofEpochMilli(gap.start()), end, gap.detail());
  }

  /** As the API gives it. */
  ObjectNode json(Language language) {
    return json().put("detail", language.say(detail));
  }

  private ObjectNode json() {
    ObjectNode json = Json.object().put("kind", Words.of(kind)).put("action_id", actionId);
    json.put("route", route).put("source", source).put("id", id);
    return part == null
        ? json
        : json.put("part", part.name())
            .put("time", part.time().toString())
            .put("quantity", quantity);
  }

  byte[] pack() {
    return Json.bytes(
        json().put("quantity", quantity).put("confirmed", confirmed).set("detail", detail.json()));
  }

  static Discrepancy unpack(byte[] packed) {
    JsonNode json = Json.tree(packed);
    String source = json.path("source").asText();
    return new Discrepancy(
        Words.parse(Kind.class, json.path("kind").asText()).orElseThrow(),
        json.path("action_id").asText(),
        json.path("route").asText(),
        source,
        json.path("id").asText(),
        Phrase.read(json.path("detail")),
        json.has("part")
            ? new Part(
                json.path("part").asText(), source, Instant.parse(json.path("time").asText()))
            : null,
        json.path("quantity").isNumber() ? json.path("quantity").decimalValue() : null,
        json.path("confirmed").asBoolean());
  }
}

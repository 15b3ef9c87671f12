package linetally.agent.balance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.BiFunction;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.review.Timeline;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RecordedLookup;
import linetally.agent.rules.State;
import linetally.agent.support.Words;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a balance lists. A text that does not apply is empty.
 *
 * @param id the producer's id of an event, the store's id of an entry, or a gap's number
 */
public record Discrepancy(
    Kind kind, String actionId, String route, String source, String id, String detail) {
  /** What it is about. */
  public enum Kind {
    MISSING,
    DOUBLED,
    DIFFERENT,
    /** An entry that the ledger never sent. */
    NEVER_SENT,
    GAP,
    /** An open event that is not dated in the period, and may have been made in it. */
    OPEN,
    /** A gap that a person has explained. */
    EXPLAINED,
    CANCELLED,
    REMEDIATED;

    /** What a person has closed is listed, and does not keep a period from balancing. */
    public boolean differs() {
      return this != EXPLAINED && this != CANCELLED && this != REMEDIATED;
    }
  }

  static Discrepancy of(Kind kind, Delivery delivery, Fields fields, String detail) {
    String actionId = delivery.event().actionId().text();
    return new Discrepancy(kind, actionId, delivery.route(), fields.source(), fields.id(), detail);
  }

  /**
   * What there is to say about an event, if anything.
   *
   * @param result the store's fresh answer, or null if it could not be asked
   */
  static Optional<Discrepancy> of(Delivery delivery, Fields fields, @Nullable LookupResult result) {
    History history = delivery.history();
    BiFunction<Kind, String, Optional<Discrepancy>> found =
        (kind, detail) -> Optional.of(of(kind, delivery, fields, detail));
    State state = history.status().state();
    String decision =
        Optional.ofNullable(Iterables.getLast(history.decisions(), null))
            .map(Timeline::decision)
            .orElse("");
    if (state == State.CANCELLED || state == State.REMEDIATED) {
      RecordedLookup saw = history.reliable();
      int known = state == State.CANCELLED || saw == null ? 0 : saw.result().count();
      if (result == null || result.count() <= known) {
        return found.apply(state == State.CANCELLED ? Kind.CANCELLED : Kind.REMEDIATED, decision);
      }
      return found.apply(
          result.count() > 1 ? Kind.DOUBLED : Kind.DIFFERENT,
          Timeline.lookupResult(result) + ", though the event is " + Words.of(state));
    }
    if (result == null || state == State.DELIVERED) {
      return Optional.empty();
    }
    Reason reason = history.status().reason();
    return switch (result.kind()) {
      case SEVERAL -> found.apply(Kind.DOUBLED, Timeline.lookupResult(result));
      case DIFFERENT -> found.apply(Kind.DIFFERENT, Timeline.lookupResult(result));
      case ONCE, UNRELIABLE -> Optional.empty();
      case NOT_SEEN ->
          history.status().confirmedBy() == DeliveryStatus.Confirmer.PERSON
              ? found.apply(Kind.MISSING, "The store has no entry with its action id. " + decision)
              : history.seen()
                  ? found.apply(
                      Kind.MISSING, "It was confirmed, and the store does not show it now")
                  : reason != null && reason.isDoubt()
                      ? found.apply(
                          Kind.MISSING, "It may have been sent, and the store does not show it")
                      : Optional.empty();
    };
  }

  static Discrepancy of(String source, GapEntry entry, ZoneId zone) {
    Gap gap = entry.gap();
    String from =
        gap.start() == null
            ? "Up"
            : "From " + Period.local(Instant.ofEpochMilli(gap.start()), zone);
    String detail =
        from + " to " + Period.local(Instant.ofEpochMilli(gap.end()), zone) + ". " + gap.detail();
    GapEntry.Explanation why = entry.explanation();
    if (why != null) {
      String quantity =
          why.quantity() == null ? "" : ", with quantity " + why.quantity().toPlainString();
      detail += " Explained by " + why.by() + quantity + ": " + why.note();
    }
    Kind kind = why == null ? Kind.GAP : Kind.EXPLAINED;
    return new Discrepancy(kind, "", "", source, Long.toString(entry.number()), detail);
  }

  ObjectNode json() {
    var json = Json.object().put("kind", Words.of(kind)).put("action_id", actionId);
    return json.put("route", route).put("source", source).put("id", id).put("detail", detail);
  }

  static Discrepancy of(JsonNode json) {
    return new Discrepancy(
        Words.parse(Kind.class, json.path("kind").asText()).orElseThrow(),
        json.path("action_id").asText(),
        json.path("route").asText(),
        json.path("source").asText(),
        json.path("id").asText(),
        json.path("detail").asText());
  }
}

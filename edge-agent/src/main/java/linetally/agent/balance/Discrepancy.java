package linetally.agent.balance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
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

  /**
   * What there is to say about an event, if anything.
   *
   * @param result the store's fresh answer, or null if it could not be asked
   */
  static Optional<Discrepancy> of(Delivery delivery, Fields fields, @Nullable LookupResult result) {
    History history = delivery.history();
    BiFunction<Kind, String, Optional<Discrepancy>> remark =
        (kind, detail) ->
            Optional.of(
                new Discrepancy(
                    kind,
                    delivery.event().actionId().text(),
                    delivery.route(),
                    fields.source(),
                    fields.id(),
                    detail));
    State state = history.status().state();
    String decision =
        history.decisions().isEmpty()
            ? ""
            : Timeline.decision(history.decisions().get(history.decisions().size() - 1));
    if (state == State.CANCELLED || state == State.REMEDIATED) {
      RecordedLookup saw = history.reliable();
      int known = state == State.CANCELLED || saw == null ? 0 : saw.result().count();
      if (result == null || result.count() <= known) {
        return remark.apply(state == State.CANCELLED ? Kind.CANCELLED : Kind.REMEDIATED, decision);
      }
      return remark.apply(
          result.count() > 1 ? Kind.DOUBLED : Kind.DIFFERENT,
          Timeline.lookupResult(result) + ", though the event is " + Words.of(state));
    }
    if (result == null) {
      return Optional.empty();
    }
    Reason reason = history.status().reason();
    return switch (result.kind()) {
      case SEVERAL -> remark.apply(Kind.DOUBLED, Timeline.lookupResult(result));
      case DIFFERENT -> remark.apply(Kind.DIFFERENT, Timeline.lookupResult(result));
      case ONCE, UNRELIABLE -> Optional.empty();
      case NOT_SEEN ->
          history.status().confirmedBy() == DeliveryStatus.Confirmer.PERSON
              ? remark.apply(Kind.MISSING, "The store has no entry with its action id. " + decision)
              : history.seen()
                  ? remark.apply(
                      Kind.MISSING, "It was confirmed, and the store does not show it now")
                  : reason != null && reason.isDoubt()
                      ? remark.apply(
                          Kind.MISSING, "It may have been sent, and the store does not show it")
                      : Optional.empty();
    };
  }

  static Discrepancy of(String source, GapEntry entry, ZoneId zone) {
    Gap gap = entry.gap();
    String span =
        (gap.start() == null
                ? "Up"
                : "From " + Period.local(Instant.ofEpochMilli(gap.start()), zone))
            + " to "
            + Period.local(Instant.ofEpochMilli(gap.end()), zone);
    GapEntry.Explanation why = entry.explanation();
    return new Discrepancy(
        why == null ? Kind.GAP : Kind.EXPLAINED,
        "",
        "",
        source,
        Long.toString(entry.number()),
        span
            + ". "
            + gap.detail()
            + (why == null
                ? ""
                : " Explained by %s%s: %s"
                    .formatted(
                        why.by(),
                        why.quantity() == null
                            ? ""
                            : ", with quantity " + why.quantity().toPlainString(),
                        why.note())));
  }

  ObjectNode json() {
    return Json.object()
        .put("kind", Words.of(kind))
        .put("action_id", actionId)
        .put("route", route)
        .put("source", source)
        .put("id", id)
        .put("detail", detail);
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

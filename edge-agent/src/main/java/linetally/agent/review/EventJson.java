package linetally.agent.review;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.time.Instant;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.PurgedEvent;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.RecordedLookup;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.SendResult;
import linetally.agent.support.Words;
import linetally.agent.support.text.Language;

/** Events and cases as the API shows them. */
public record EventJson(String agent, PartNames names, Language language) {

  /** Names an event, and says where it stands. */
  public ObjectNode summary(Delivery delivery) {
    DeliveryStatus status = delivery.history().status();
    Fields fields = delivery.event().fields();
    Part part = names.of(fields);
    ObjectNode json =
        Json.object()
            .put("action_id", delivery.event().actionId().text())
            .put("route", delivery.route())
            .put("state", Words.of(status.state()));
    if (delivery.also()) {
      json.put("also", true);
    }
    if (status.confirmedBy() != null) {
      json.put("confirmed_by", Words.of(status.confirmedBy()));
    }
    Case.of(delivery, agent)
        .ifPresent(
            held -> {
              json.put("reason", Words.of(held.reason()))
                  .put("question", language.say(held.question(part)).strip())
                  .put("evidence", held.evidence());
              ArrayNode decisions = json.putArray("decisions");
              held.decisions().forEach(decision -> decisions.add(Words.of(decision)));
              json.put("since", time(delivery.history().since()))
                  .put("incident", delivery.history().incident());
            });
    return json.put("part", part.name())
        .put("source", fields.source())
        .put("id", fields.id())
        .put("type", fields.type())
        .put("recorded_at", delivery.event().recordedAt().toString());
  }

  /** The same, with the event, its attempts and its history. */
  public ObjectNode whole(Delivery delivery) {
    return withHistory(
        delivery,
        summary(delivery)
            .putRawValue("event", new RawValue(new String(delivery.event().json(), UTF_8))));
  }

  /** The same without the event. */
  public ObjectNode delivery(Delivery delivery) {
    return withHistory(delivery, summary(delivery));
  }

  private ObjectNode withHistory(Delivery delivery, ObjectNode json) {
    ArrayNode attempts = json.putArray("attempts");
    for (Attempt attempt : delivery.history().attempts()) {
      if (!attempt.presumed()) {
        ObjectNode one =
            attempts
                .addObject()
                .put("number", attempts.size())
                .put("started_at", time(attempt.began()))
                .put("permitted_by", Words.of(attempt.start().permission().basis()));
        SendResult result = attempt.result();
        if (result != null) {
          one.put("ended_at", time(attempt.ended()))
              .put("outcome", Timeline.word(result))
              .put("detail", result.detail());
          if (result.entryId() != null) {
            one.put("entry_id", result.entryId());
          }
        }
      }
    }
    ArrayNode lookups = json.putArray("lookups");
    for (RecordedLookup lookup : delivery.history().lookups()) {
      ObjectNode one = lookups.addObject().put("time", time(lookup.at()));
      one.put("finding", Words.of(lookup.result().kind())).put("detail", lookup.result().detail());
      ArrayNode entries = one.putArray("entries");
      lookup.result().entries().forEach(entries::add);
    }
    decisions(delivery.history(), json);
    ArrayNode history = json.putArray("history");
    for (Timeline.Line line : Timeline.of(delivery)) {
      ObjectNode one = history.addObject().put("time", line.time().toString());
      one.put("kind", line.kind()).put("text", language.say(line.text()));
    }
    return json;
  }

  /** What is left of a purged event. */
  public static ObjectNode of(PurgedEvent purged) {
    ObjectNode json = Json.object().put("action_id", purged.actionId().text());
    json.put("route", purged.route()).put("state", Words.of(purged.state()));
    if (purged.also()) {
      json.put("also", true);
    }
    json.put("purged", true).put("content_hash", purged.contentHash());
    decisions(purged.history(), json);
    return json;
  }

  public static ObjectNode of(GapEntry entry) {
    Gap gap = entry.gap();
    ObjectNode json = Json.object().put("id", entry.number());
    json.put("state", entry.isOpen() ? "open" : "explained");
    json.put("time", Instant.ofEpochMilli(gap.time()).toString());
    json.put("start", gap.start() == null ? null : Instant.ofEpochMilli(gap.start()).toString());
    json.put("end", Instant.ofEpochMilli(gap.end()).toString());
    json.put("from", gap.from()).put("to", gap.to());
    long surplus = Math.max(0, -requireNonNullElse(gap.least(), 0L));
    json.put("at_least", surplus > 0 ? Long.valueOf(0) : gap.least());
    json.put(
        "at_most",
        surplus > 0 ? Long.valueOf(Math.max(0, requireNonNullElse(gap.most(), 0L))) : gap.most());
    json.put("surplus", surplus > 0 ? Long.valueOf(surplus) : null).put("detail", gap.detail());
    GapEntry.Explanation why = entry.explanation();
    if (why != null) {
      json.putObject("explanation")
          .put("time", Instant.ofEpochMilli(why.time()).toString())
          .put("by", why.by())
          .put("claimed", why.claimed())
          .put("note", why.note())
          .put("quantity", why.quantity());
    }
    return json;
  }

  private static void decisions(History history, ObjectNode json) {
    ArrayNode decided = json.putArray("decided");
    for (HistoryEntry entry : history.entries()) {
      if (entry.event() instanceof HistoryEvent.Decided one) {
        ObjectNode line = decided.addObject().put("time", time(entry.at()));
        line.put("decision", Words.of(one.decision()))
            .put("by", one.by())
            .put("claimed", one.claimed());
        line.put("way", Words.of(one.channel()))
            .put("note", one.note())
            .put("entry_id", one.entryId());
      }
    }
  }

  private static String time(RouteTime moment) {
    return Instant.ofEpochMilli(moment.wall()).toString();
  }
}

package linetally.agent.review;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.ledger.Purged;
import linetally.agent.ledger.Recorded;
import linetally.agent.rules.Attempt;
import linetally.agent.rules.Fact;
import linetally.agent.rules.History;
import linetally.agent.rules.Lookup;
import linetally.agent.rules.Moment;
import linetally.agent.rules.Note;
import linetally.agent.rules.Outcome;
import linetally.agent.rules.Standing;
import linetally.agent.rules.Words;

/** Events and cases as the API shows them. */
public record EventJson(String agent) {

  /** Names an event, and says where it stands. */
  public ObjectNode summary(Recorded recorded) {
    Standing standing = recorded.history().standing();
    Fields fields = recorded.event().fields();
    ObjectNode json =
        Json.object()
            .put("action_id", recorded.event().actionId().text())
            .put("route", recorded.route())
            .put("state", Words.of(standing.state()));
    if (standing.confirmedBy() != null) {
      json.put("confirmed_by", Words.of(standing.confirmedBy()));
    }
    Case.of(recorded, agent)
        .ifPresent(
            held -> {
              json.put("reason", Words.of(held.reason()))
                  .put("question", held.question())
                  .put("evidence", held.evidence());
              ArrayNode decisions = json.putArray("decisions");
              held.decisions().forEach(decision -> decisions.add(Words.of(decision)));
              json.put("since", time(recorded.history().since()))
                  .put("incident", recorded.history().incident());
            });
    return json.put("source", fields.source())
        .put("id", fields.id())
        .put("type", fields.type())
        .put("recorded_at", recorded.event().recordedAt().toString());
  }

  /** The same, with the event, its attempts and its history. */
  public ObjectNode whole(Recorded recorded) {
    ObjectNode json = summary(recorded);
    json.set("event", recorded.event().fields().content());
    ArrayNode attempts = json.putArray("attempts");
    for (Attempt attempt : recorded.history().attempts()) {
      if (!attempt.presumed()) {
        ObjectNode one =
            attempts
                .addObject()
                .put("number", attempts.size())
                .put("started_at", time(attempt.began()))
                .put("permitted_by", Words.of(attempt.start().permission().basis()));
        Outcome outcome = attempt.outcome();
        if (outcome != null) {
          one.put("ended_at", time(attempt.ended()))
              .put("outcome", Timeline.word(outcome))
              .put("detail", outcome.detail());
          if (outcome.entryId() != null) {
            one.put("entry_id", outcome.entryId());
          }
        }
      }
    }
    ArrayNode lookups = json.putArray("lookups");
    for (Lookup lookup : recorded.history().lookups()) {
      ArrayNode entries =
          lookups
              .addObject()
              .put("time", time(lookup.at()))
              .put("finding", Words.of(lookup.finding().kind()))
              .put("detail", lookup.finding().detail())
              .putArray("entries");
      lookup.finding().entries().forEach(entries::add);
    }
    decisions(recorded.history(), json);
    ArrayNode history = json.putArray("history");
    Timeline.of(recorded)
        .forEach(
            line ->
                history
                    .addObject()
                    .put("time", line.time().toString())
                    .put("kind", line.kind())
                    .put("text", line.text()));
    return json;
  }

  /** What is left of a purged event. */
  public static ObjectNode of(Purged purged) {
    ObjectNode json =
        Json.object()
            .put("action_id", purged.actionId().text())
            .put("route", purged.route())
            .put("state", Words.of(purged.state()))
            .put("purged", true)
            .put("content_hash", purged.contentHash());
    decisions(purged.history(), json);
    return json;
  }

  public static ObjectNode of(GapEntry entry) {
    Gap gap = entry.gap();
    ObjectNode json =
        Json.object()
            .put("id", entry.number())
            .put("state", entry.isOpen() ? "open" : "explained")
            .put("time", Instant.ofEpochMilli(gap.time()).toString())
            .put("start", gap.start() == null ? null : Instant.ofEpochMilli(gap.start()).toString())
            .put("end", Instant.ofEpochMilli(gap.end()).toString())
            .put("from", gap.from())
            .put("to", gap.to())
            .put("at_least", gap.least())
            .put("at_most", gap.most())
            .put("detail", gap.detail());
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
    for (Note note : history.notes()) {
      if (note.fact() instanceof Fact.Decided one) {
        decided
            .addObject()
            .put("time", time(note.at()))
            .put("decision", Words.of(one.decision()))
            .put("by", one.by())
            .put("claimed", one.claimed())
            .put("way", Words.of(one.way()))
            .put("note", one.note())
            .put("entry_id", one.entryId());
      }
    }
  }

  private static String time(Moment moment) {
    return Instant.ofEpochMilli(moment.wall()).toString();
  }
}

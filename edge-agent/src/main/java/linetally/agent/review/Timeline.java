package linetally.agent.review;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.ledger.Delivery;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.HistoryEntry;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Reason;
import linetally.agent.rules.SendResult;
import linetally.agent.support.Words;

/** An event's history in words. */
public final class Timeline {
  /**
   * One line of it.
   *
   * @param kind {@code recorded}, {@code attempt}, {@code outcome}, {@code lookup}, {@code doubt},
   *     {@code decision} or {@code state}
   */
  public record Line(Instant time, String kind, String text) {}

  private Timeline() {}

  public static List<Line> of(Delivery delivery) {
    List<Line> lines = new ArrayList<>();
    Instant recorded = delivery.event().recordedAt();
    lines.add(new Line(recorded, "recorded", "Recorded for route " + delivery.route()));
    int attempts = 0;
    for (HistoryEntry entry : delivery.history().entries()) {
      attempts += entry.event() instanceof HistoryEvent.AttemptStarted ? 1 : 0;
      lines.add(line(Instant.ofEpochMilli(entry.at().wall()), entry.event(), attempts));
    }
    return lines;
  }

  private static Line line(Instant time, HistoryEvent event, int attempt) {
    if (event instanceof HistoryEvent.AttemptStarted start) {
      boolean plain = start.permission().basis() == Permission.Basis.NO_EFFECT;
      String why = plain ? "" : ", permitted because " + start.permission().evidence();
      return new Line(time, "attempt", "Attempt " + attempt + " began" + why);
    } else if (event instanceof HistoryEvent.AttemptEnded end) {
      SendResult result = end.result();
      String entry = result.entryId() == null ? "" : ", naming entry " + result.entryId();
      String outcome = word(result) + ": " + result.detail() + entry;
      return new Line(time, "outcome", "Attempt " + attempt + " ended as " + outcome);
    } else if (event instanceof HistoryEvent.LookedUp answer) {
      String anchor = answer.anchored() ? ", though it shows the anchor" : "";
      return new Line(time, "lookup", lookupResult(answer.result()) + anchor);
    } else if (event instanceof HistoryEvent.Held held) {
      String overlap = "An earlier ledger may have used its id, so it is looked up first";
      String notSent = "Held, and not sent: " + held.detail();
      return new Line(time, "doubt", held.reason() == Reason.OVERLAP ? overlap : notSent);
    } else if (event instanceof HistoryEvent.PossiblySent) {
      return new Line(
          time, "doubt", "The ledger went back, so this event may have been sent before");
    } else if (event instanceof HistoryEvent.EntryExpired) {
      return new Line(
          time,
          "lookup",
          "The store no longer shows the entry, as its retention or its new settings allow");
    } else if (event instanceof HistoryEvent.Decided decided) {
      return new Line(time, "decision", decision(decided));
    }
    return new Line(time, "state", "Now " + status(((HistoryEvent.StatusChanged) event).to()));
  }

  /** An outcome's public name: not-sent, rejected, accepted or unknown. */
  public static String word(SendResult result) {
    return switch (result.kind()) {
      case NOT_SENT -> "not-sent";
      case ROUTE_REJECTED, EVENT_REJECTED -> "rejected";
      case ACCEPTED, ALTERED -> "accepted";
      case UNKNOWN -> "unknown";
    };
  }

  public static String decision(HistoryEvent.Decided decided) {
    String entry = decided.entryId() == null ? "" : " (entry " + decided.entryId() + ")";
    String by = decided.by() + (decided.claimed() ? " (as claimed)" : "");
    String channel = Words.of(decided.channel()).replace("api", "API");
    return "Decided %s%s, by %s through the %s: %s"
        .formatted(Words.of(decided.decision()), entry, by, channel, decided.note());
  }

  public static String lookupResult(LookupResult result) {
    String entries =
        result.entries().isEmpty() ? "" : " (" + String.join(", ", result.entries()) + ")";
    return switch (result.kind()) {
      case ONCE -> "The store shows one entry" + entries;
      case NOT_SEEN -> result.isRefusal() ? result.detail() : "The store does not show it";
      case SEVERAL -> "The store shows " + result.count() + " entries" + entries;
      case DIFFERENT -> "The store shows one entry" + entries + ", but " + result.detail();
      case UNRELIABLE -> "The lookup was unreliable: " + result.detail();
    };
  }

  static String status(DeliveryStatus status) {
    return Words.of(status.state())
        + (status.reason() == null ? "" : " (" + Words.of(status.reason()) + ")")
        + (status.confirmedBy() == null ? "" : " by " + Words.of(status.confirmedBy()));
  }
}

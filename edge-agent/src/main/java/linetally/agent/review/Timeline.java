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
    lines.add(
        new Line(
            delivery.event().recordedAt(), "recorded", "Recorded for route " + delivery.route()));
    int attempts = 0;
    for (HistoryEntry entry : delivery.history().entries()) {
      Instant time = Instant.ofEpochMilli(entry.at().wall());
      HistoryEvent event = entry.event();
      if (event instanceof HistoryEvent.AttemptStarted start) {
        Permission permission = start.permission();
        attempts++;
        lines.add(
            new Line(
                time,
                "attempt",
                "Attempt "
                    + attempts
                    + " began"
                    + (permission.basis() == Permission.Basis.NO_EFFECT
                        ? ""
                        : ", permitted because " + permission.evidence())));
      } else if (event instanceof HistoryEvent.AttemptEnded end) {
        SendResult result = end.result();
        lines.add(
            new Line(
                time,
                "outcome",
                "Attempt %d ended as %s: %s%s"
                    .formatted(
                        attempts,
                        word(result),
                        result.detail(),
                        result.entryId() == null ? "" : ", naming entry " + result.entryId())));
      } else if (event instanceof HistoryEvent.LookedUp answer) {
        lines.add(
            new Line(
                time,
                "lookup",
                lookupResult(answer.result())
                    + (answer.anchored() ? ", though it shows the anchor" : "")));
      } else if (event instanceof HistoryEvent.Held held) {
        lines.add(
            new Line(
                time,
                "doubt",
                held.reason() == Reason.OVERLAP
                    ? "An earlier ledger may have used its id, so it is looked up first"
                    : "Held, and not sent: " + held.detail()));
      } else if (event instanceof HistoryEvent.PossiblySent) {
        lines.add(
            new Line(
                time, "doubt", "The ledger went back, so this event may have been sent before"));
      } else if (event instanceof HistoryEvent.EntryExpired) {
        lines.add(
            new Line(time, "lookup", "The entry has left the store, as its retention allows"));
      } else if (event instanceof HistoryEvent.Decided decided) {
        lines.add(new Line(time, "decision", decision(decided)));
      } else if (event instanceof HistoryEvent.StatusChanged change) {
        lines.add(new Line(time, "state", "Now " + status(change.to())));
      }
    }
    return lines;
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
    return "Decided %s%s, by %s%s through the %s: %s"
        .formatted(
            Words.of(decided.decision()),
            decided.entryId() == null ? "" : " (entry " + decided.entryId() + ")",
            decided.by(),
            decided.claimed() ? " (as claimed)" : "",
            decided.channel() == HistoryEvent.Decided.Channel.API
                ? "API"
                : Words.of(decided.channel()),
            decided.note());
  }

  public static String lookupResult(LookupResult result) {
    String entries =
        result.entries().isEmpty() ? "" : " (" + String.join(", ", result.entries()) + ")";
    return switch (result.kind()) {
      case ONCE -> "The store shows one entry" + entries;
      case NOT_SEEN -> "The store does not show it";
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

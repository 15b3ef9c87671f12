package linetally.agent.review;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.ledger.Recorded;
import linetally.agent.rules.Fact;
import linetally.agent.rules.Finding;
import linetally.agent.rules.Note;
import linetally.agent.rules.Outcome;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Reason;
import linetally.agent.rules.Standing;
import linetally.agent.rules.Words;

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

  public static List<Line> of(Recorded recorded) {
    List<Line> lines = new ArrayList<>();
    lines.add(
        new Line(
            recorded.event().recordedAt(), "recorded", "Recorded for route " + recorded.route()));
    int attempts = 0;
    for (Note note : recorded.history().notes()) {
      Instant time = Instant.ofEpochMilli(note.at().wall());
      Fact fact = note.fact();
      if (fact instanceof Fact.Started start) {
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
      } else if (fact instanceof Fact.Ended end) {
        Outcome outcome = end.outcome();
        lines.add(
            new Line(
                time,
                "outcome",
                "Attempt %d ended as %s: %s%s"
                    .formatted(
                        attempts,
                        word(outcome),
                        outcome.detail(),
                        outcome.entryId() == null ? "" : ", naming entry " + outcome.entryId())));
      } else if (fact instanceof Fact.Looked looked) {
        lines.add(
            new Line(
                time,
                "lookup",
                finding(looked.finding())
                    + (looked.anchored() ? ", though it shows the anchor" : "")));
      } else if (fact instanceof Fact.Held held) {
        lines.add(
            new Line(
                time,
                "doubt",
                held.reason() == Reason.OVERLAP
                    ? "An earlier ledger may have used its id, so it is looked up first"
                    : "Held, and not sent: " + held.detail()));
      } else if (fact instanceof Fact.Doubted) {
        lines.add(
            new Line(
                time, "doubt", "The ledger went back, so this event may have been sent before"));
      } else if (fact instanceof Fact.Forgotten) {
        lines.add(
            new Line(time, "lookup", "The entry has left the store, as its retention allows"));
      } else if (fact instanceof Fact.Decided decided) {
        lines.add(new Line(time, "decision", decision(decided)));
      } else if (fact instanceof Fact.Moved moved) {
        lines.add(new Line(time, "state", "Now " + standing(moved.to())));
      }
    }
    return lines;
  }

  /** An outcome's public name: not-sent, rejected, accepted or unknown. */
  public static String word(Outcome outcome) {
    return Words.of(
        switch (outcome.kind()) {
          case REFUSED -> Outcome.Kind.REJECTED;
          case ALTERED -> Outcome.Kind.ACCEPTED;
          default -> outcome.kind();
        });
  }

  public static String decision(Fact.Decided decided) {
    return "Decided %s%s, by %s%s through the %s: %s"
        .formatted(
            Words.of(decided.decision()),
            decided.entryId() == null ? "" : " (entry " + decided.entryId() + ")",
            decided.by(),
            decided.claimed() ? " (as claimed)" : "",
            decided.way() == Fact.Decided.Way.API ? "API" : Words.of(decided.way()),
            decided.note());
  }

  public static String finding(Finding finding) {
    String entries =
        finding.entries().isEmpty() ? "" : " (" + String.join(", ", finding.entries()) + ")";
    return switch (finding.kind()) {
      case ONCE -> "The store shows one entry" + entries;
      case NOT_SEEN -> "The store does not show it";
      case SEVERAL -> "The store shows " + finding.count() + " entries" + entries;
      case DIFFERENT -> "The store shows one entry" + entries + ", but " + finding.detail();
      case UNRELIABLE -> "The lookup was unreliable: " + finding.detail();
    };
  }

  static String standing(Standing standing) {
    return Words.of(standing.state())
        + (standing.reason() == null ? "" : " (" + Words.of(standing.reason()) + ")")
        + (standing.confirmedBy() == null ? "" : " by " + Words.of(standing.confirmedBy()));
  }
}

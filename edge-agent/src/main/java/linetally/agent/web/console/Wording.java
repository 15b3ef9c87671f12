package linetally.agent.web.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import java.util.stream.Collectors;
import linetally.agent.balance.Verdict;
import linetally.agent.delivery.RouteCondition;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.intake.SourceContext;
import linetally.agent.rules.Decision;
import linetally.agent.rules.Reason;
import linetally.agent.rules.State;
import linetally.agent.support.Memory;
import linetally.agent.support.Words;

/** States, reasons and decisions in a shift lead's words. */
public final class Wording {
  private Wording() {}

  /** How something stands. Each has a sign of its own, so that colour is never the only cue. */
  public enum Tone {
    GOOD,
    BUSY,
    ASK,
    BAD,
    QUIET
  }

  /** A few words, and their tone. */
  public record Label(String text, Tone tone) {}

  public static Label of(State state) {
    return switch (state) {
      case READY -> new Label("Waiting", Tone.BUSY);
      case SENDING -> new Label("Being sent", Tone.BUSY);
      case ACCEPTED -> new Label("Sent", Tone.BUSY);
      case UNKNOWN -> new Label("In doubt", Tone.BUSY);
      case CONFIRMED -> new Label("Confirmed", Tone.GOOD);
      case FAILED -> new Label("Failed", Tone.ASK);
      case REVIEW -> new Label("Held", Tone.ASK);
      case CANCELLED -> new Label("Cancelled", Tone.QUIET);
      case REMEDIATED -> new Label("Remediated", Tone.QUIET);
      case DELIVERED -> new Label("Delivered, not confirmed", Tone.QUIET);
    };
  }

  public static Label of(RouteCondition condition) {
    return switch (condition) {
      case STARTING -> new Label("Starting: it checks the store before it sends", Tone.BUSY);
      case CONNECTING -> new Label("Connecting", Tone.BUSY);
      case RUNNING -> new Label("Running", Tone.GOOD);
      case PAUSED -> new Label("Paused: its events wait", Tone.ASK);
      case SILENT -> new Label("Silent: what it sends does not show in the store", Tone.BAD);
      case BLOCKED -> new Label("Blocked: its target or store is down, or refuses", Tone.BAD);
    };
  }

  public static Label of(SourceContext source) {
    return switch (source.health().condition()) {
      case "running" -> new Label("Running", Tone.GOOD);
      case "connecting" -> new Label("Connecting", Tone.BUSY);
      default ->
          new Label(
              source.hasRoom() ? "Blocked: it cannot be read" : "Blocked: the disk is nearly full",
              Tone.BAD);
    };
  }

  public static Tone of(Verdict.Result result) {
    return switch (result) {
      case BALANCED -> Tone.GOOD;
      case NOT_BALANCED -> Tone.BAD;
      case NOT_CHECKED -> Tone.ASK;
    };
  }

  public static String of(Reason reason) {
    return switch (reason) {
      case NOT_SEEN -> "Sent, and not seen in the store";
      case STORE_UNREACHABLE -> "Sent, and the store cannot be read";
      case ATTEMPTS_EXHAUSTED -> "Sent several times, and never seen";
      case NO_LOOKUP -> "No reply, and no store to ask";
      case ROUTE_CHANGED -> "In doubt when its target changed";
      case REJECTED -> "Refused by the target";
      case DUPLICATE -> "In the store more than once";
      case MISMATCH -> "The store's entry differs";
      case LATE_ARRIVAL -> "Arrived after it was given up";
      case VANISHED -> "Gone from the store";
      case CONFLICT -> "A known id with other content";
      case AMBIGUOUS -> "May or may not be a new part";
      case SAME_KEY -> "Its key is another's too";
      case UNREADABLE -> "Could not be read";
      case HISTORY_LOST -> "Its history was lost";
      case OVERLAP -> "Its id is in the store already";
    };
  }

  /** A constant's name as a heading. */
  public static String title(Enum<?> constant) {
    String words = Words.of(constant).replace('-', ' ');
    return Ascii.toUpperCase(words.substring(0, 1)) + words.substring(1);
  }

  /** What the person says by it. */
  public static String claim(Decision decision, Reason reason) {
    return switch (decision) {
      case CONFIRM -> "the entry is there, and is right";
      case RETRY ->
          reason == Reason.SAME_KEY || reason == Reason.CONFLICT || reason == Reason.AMBIGUOUS
              ? "it is a new part"
              : "it is not there, and will not come";
      case CANCEL -> "it is not to count";
      case REMEDIATE -> "the store has been corrected";
    };
  }

  public static String consequence(Decision decision, Reason reason) {
    return switch (decision) {
      case CONFIRM ->
          "It counts as confirmed by you, and nothing is sent. If you are wrong, the store's count"
              + " stays wrong.";
      case RETRY ->
          "The agent looks once more, then sends it one time. "
              + (reason == Reason.REJECTED
                  ? "It is refused again unless the cause is mended."
                  : reason.isDoubt()
                      ? "If the earlier send still arrives, the part counts twice and comes back as"
                          + " a duplicate."
                      : "If the store counts this part already, it then counts twice.");
      case CANCEL ->
          "Nothing more is sent, and the part is not counted. If it arrives after all, it comes"
              + " back as a case.";
      case REMEDIATE ->
          "The case is closed, and nothing is sent. Say in the note what was booked or removed.";
    };
  }

  /** The first few values of an event's data, by which a person knows the part. */
  public static String gist(Fields event) {
    return Memory.PROCESS.during(event.event().treeSize(), () -> gist(event.value("data")));
  }

  /** All of it, laid out for reading. It is empty if the event has none. */
  public static String data(Fields event) {
    return Memory.PROCESS.during(
        event.event().treeSize(), () -> event.value("data").toPrettyString());
  }

  private static String gist(JsonNode data) {
    return Ascii.truncate(
        data.isObject()
            ? data.propertyStream()
                .filter(field -> field.getValue().isValueNode())
                .limit(3)
                .map(field -> field.getKey() + " " + Json.text(field.getValue()))
                .collect(Collectors.joining(", "))
            : data.isMissingNode() ? "" : Json.text(data),
        90,
        "...");
  }
}

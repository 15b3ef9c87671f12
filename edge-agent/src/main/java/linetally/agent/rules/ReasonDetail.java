package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Why an entry is not accepted, or why an event is held. Rules compare causes, and never the text
 * that people read, so a message can be reworded without reopening a case.
 */
public record ReasonDetail(Code code, List<String> values) {
  private static final int MAX_VALUES = 60;

  /** The kinds of cause, each with its words for people, which say what its values are. */
  public enum Code {
    /** Three values for each field. */
    @JsonProperty("FIELDS_DIFFER")
    FIELDS_DIFFER("%s is %s in the event and %s in the store"),
    @JsonProperty("OWNER_UNKNOWN")
    OWNER_UNKNOWN("it may be the entry of event %s, which has the same key (%s)"),
    @JsonProperty("AGE_UNKNOWN")
    AGE_UNKNOWN("the ledger cannot tell whether it was there before the event was sent"),
    @JsonProperty("MADE_BEFORE_SEND")
    MADE_BEFORE_SEND("it was made at %s, before the event was sent"),
    @JsonProperty("TIME_UNREADABLE")
    TIME_UNREADABLE("its entry_time is %s, which is no time with an offset"),
    /** The store's words, which are no part of the cause. */
    @JsonProperty("KEY_UNUSABLE")
    KEY_UNUSABLE("It cannot be looked up by its key: %s"),
    /** The key; another event that has it, or nothing; how many entries have it; and their ids. */
    @JsonProperty("KEY_TAKEN")
    KEY_TAKEN("The key is %1$s."),
    @JsonProperty("LEDGER_WENT_BACK")
    LEDGER_WENT_BACK(
        "The ledger went back, and an event with this id may have been sent before that."),
    @JsonProperty("CONTENT_DIFFERS")
    CONTENT_DIFFERS("this id was booked before, with other content"),
    @JsonProperty("NOTHING_COMPARED")
    NOTHING_COMPARED("The store gives no field to compare, so the entry may be another part's."),
    /** The receiver's words, and which of its notes that is. */
    @JsonProperty("REFUSED")
    REFUSED("The receiver has put it aside. %s"),
    @JsonProperty("NO_ENTRY")
    NO_ENTRY(
        "The database has committed the statement, but the store shows no entry for it. The guard"
            + " table lets no retry book it again. Look in the table first. Enter it by hand if it"
            + " is missing, or cancel it if it was archived or removed on purpose. If it is there,"
            + " correct the store's query."),
    @JsonProperty("NOT_COMMITTED")
    NOT_COMMITTED(
        "the agent has not booked this event, so a person or another station has made the entry"),
    @JsonProperty("CLOSED_BEFORE")
    CLOSED_BEFORE(
        "The guard table says that a person has %s it before, so it is not booked. Close it"
            + " again."),
    @JsonProperty("OTHER_TABLE")
    OTHER_TABLE(
        "this id was booked by another statement, with another table or procedure. Routes into"
            + " different tables need different guard tables"),
    @JsonProperty("OUT_OF_REACH")
    OUT_OF_REACH("The route has no store or guard table that reaches back so far."),
    @JsonProperty("LEFT_OUT")
    LEFT_OUT(
        "It was refused before, or later parts of its source are booked and it is not. Somebody may"
            + " have cancelled it, or entered it by hand."),
    /** The source held it when it was recorded. That happens once, so the reason says it all. */
    @JsonProperty("SOURCE")
    SOURCE("");

    private final String words;

    Code(String words) {
      this.words = words;
    }
  }

  public ReasonDetail {
    values = values.stream().limit(MAX_VALUES).map(SendResult::shortened).toList();
  }

  public static ReasonDetail of(Code code, String... values) {
    return new ReasonDetail(code, List.of(values));
  }

  /** The cause for people. */
  public String text() {
    return switch (code) {
      case FIELDS_DIFFER ->
          Lists.partition(values, 3).stream()
              .map(field -> code.words.formatted(field.toArray()))
              .collect(Collectors.joining("; "));
      case KEY_TAKEN -> (whoHasTheKey() + code.words).formatted(values.toArray());
      default -> code.words.formatted(values.toArray());
    };
  }

  private String whoHasTheKey() {
    String entries = values.get(2).equals("1") ? "entry %4$s" : "%3$s entries, %4$s";
    return (values.get(1).isEmpty() ? "" : "Event %2$s has the same key. ")
        + (values.get(2).equals("0")
            ? ""
            : "The store has " + entries + " with its key, from before it was sent. ");
  }
}

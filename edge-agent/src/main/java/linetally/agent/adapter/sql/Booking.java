package linetally.agent.adapter.sql;

import com.fasterxml.jackson.databind.JsonNode;
import linetally.agent.event.ActionId;

/**
 * One event to book.
 *
 * @param contentHash in hex. A repeat with another is a conflict.
 * @param values by the names of the statement's parameters
 */
record Booking(ActionId actionId, String contentHash, JsonNode values) {
  /**
   * Senders know these two causes in a side table by their words, which therefore may not change.
   */
  static final String BY_ANOTHER = "Its action id was booked before, by another statement.";

  static final String IN_PART =
      "The database reported an error, and could not take everything back: ";

  /** What became of it. Only the first has changed anything, and perhaps the last. */
  enum Kind {
    BOOKED,
    /** It was booked before. */
    REPEAT,
    /** Its action id was booked before, with other content or by another statement. */
    CONFLICT,
    /** The database refuses these values. */
    REFUSED,
    /** The statement cannot run just now, for any event. */
    BLOCKED,
    /** It failed, and the database could not take all of it back. */
    IN_PART
  }

  /** A kind, with its cause as a sentence. */
  record Outcome(Kind kind, String cause) {}
}

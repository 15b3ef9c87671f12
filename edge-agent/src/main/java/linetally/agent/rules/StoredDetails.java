package linetally.agent.rules;

import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/**
 * Compares a cause with one in a history. Format 1 stored a text and no cause, so a cause is
 * spelled as format 1 did and held against that text. These texts are a stored format: never reword
 * them.
 */
final class StoredDetails {
  private StoredDetails() {}

  static boolean same(@Nullable ReasonDetail stored, String storedText, ReasonDetail found) {
    if (stored != null) {
      return stored.equals(found);
    }
    return switch (found.code()) {
      case FIELDS_DIFFER ->
          storedText.equals(
              SendResult.shortened(found.eachField("%s is %s in the event and %s in the store")));
      case OWNER_UNKNOWN ->
          storedText.equals(
              SendResult.shortened(
                  found.with("it may be the entry of event %s, which has the same key (%s)")));
      case AGE_UNKNOWN -> storedText.startsWith("the ledger cannot tell whether it was there");
      case MADE_BEFORE_SEND -> storedText.startsWith(found.with("it was made at %s,"));
      case TIME_UNREADABLE -> storedText.startsWith(found.with("its entry_time is %s, which"));
      case KEY_UNUSABLE -> storedText.startsWith("It cannot be looked up by its key: ");
      case KEY_TAKEN ->
          storedText.startsWith(
              found.keyTaken(
                  "Event %2$s has the same key. ",
                  "The store has entry %4$s with its key, from before it was sent. ",
                  "The store has %3$s entries, %4$s with its key, from before it was sent. ",
                  "The key is %1$s."));
      default -> false;
    };
  }

  /** What stands for a stored cause in an evidence token. Format 1's tokens hashed its text. */
  static String inToken(@Nullable ReasonDetail stored, String storedText) {
    return stored == null ? storedText : Json.write(stored);
  }
}

package linetally.agent.rules;

import linetally.agent.event.Json;
import org.jspecify.annotations.Nullable;

/**
 * Compares a cause with one in a history. Format 1 stored a text and no cause, so that is held
 * against the cause's words. To reword one that format 1 knew, keep its old words here.
 */
final class StoredDetails {
  private StoredDetails() {}

  static boolean same(@Nullable ReasonDetail stored, String storedText, ReasonDetail found) {
    ReasonDetail.Code code = found.code();
    if (stored != null) {
      return code == ReasonDetail.Code.KEY_UNUSABLE ? stored.code() == code : stored.equals(found);
    }
    return switch (code) {
      case KEY_UNUSABLE -> storedText.startsWith(ReasonDetail.of(code, "").text());
      case AGE_UNKNOWN, MADE_BEFORE_SEND, TIME_UNREADABLE, KEY_TAKEN ->
          storedText.startsWith(found.text());
      case FIELDS_DIFFER, OWNER_UNKNOWN -> storedText.equals(SendResult.shortened(found.text()));
      default -> false;
    };
  }

  /** What stands for a stored cause in an evidence token. Format 1's tokens hashed its text. */
  static String inToken(@Nullable ReasonDetail stored, String storedText) {
    return stored == null ? storedText : Json.write(stored);
  }
}

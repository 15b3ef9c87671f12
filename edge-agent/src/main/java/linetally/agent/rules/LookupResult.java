package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * One lookup's answer for one event.
 *
 * @param count how many entries the store showed
 * @param entries their ids, as far as the store gives any, and at most the first twenty
 * @param detail the fields that differ, or why the lookup is unreliable
 */
public record LookupResult(Kind kind, int count, List<String> entries, String detail) {
  public static final LookupResult NOT_SEEN = new LookupResult(Kind.NOT_SEEN, 0, List.of(), "");

  /** What the store showed. */
  public enum Kind {
    @JsonProperty("ONCE")
    ONCE,
    @JsonProperty("NOT_SEEN")
    NOT_SEEN,
    @JsonProperty("SEVERAL")
    SEVERAL,
    @JsonProperty("DIFFERENT")
    DIFFERENT,
    @JsonProperty("UNRELIABLE")
    UNRELIABLE
  }

  public LookupResult {
    entries =
        entries.size() == 1
            ? List.of(SendResult.shortened(entries.get(0)))
            : entries.stream().sorted().limit(20).map(SendResult::shortened).toList();
    detail = SendResult.shortened(detail);
  }

  public static LookupResult unreliable(String cause) {
    return new LookupResult(Kind.UNRELIABLE, 0, List.of(), cause);
  }

  public boolean showsEntry() {
    return count > 0;
  }
}

package linetally.agent.rules;

import java.util.List;

/**
 * One lookup's answer for one event.
 *
 * @param count how many entries the store showed
 * @param entries their ids, as far as the store gives any, and at most the first twenty
 * @param detail the fields that differ, or why the lookup is unreliable
 */
public record Finding(Kind kind, int count, List<String> entries, String detail) {
  public static final Finding NOT_SEEN = new Finding(Kind.NOT_SEEN, 0, List.of(), "");

  /** What the store showed. */
  public enum Kind {
    ONCE,
    NOT_SEEN,
    SEVERAL,
    DIFFERENT,
    UNRELIABLE
  }

  public Finding {
    entries =
        entries.size() == 1
            ? List.of(Outcome.shortened(entries.get(0)))
            : entries.stream().sorted().limit(20).map(Outcome::shortened).toList();
    detail = Outcome.shortened(detail);
  }

  public static Finding unreliable(String cause) {
    return new Finding(Kind.UNRELIABLE, 0, List.of(), cause);
  }

  public boolean showsEntry() {
    return count > 0;
  }
}

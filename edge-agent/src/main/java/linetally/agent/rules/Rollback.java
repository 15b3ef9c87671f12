package linetally.agent.rules;

import org.jspecify.annotations.Nullable;

/**
 * The ledger went back, or is a copy. It has lost a past in which its events may have been sent.
 *
 * @param run the run that found it out
 * @param inherited the last position that this run inherited, or {@link #UNTIL_RESUMED}
 * @param anchor the route's anchor as this run inherited it
 */
public record Rollback(long run, long inherited, @Nullable String anchor) {
  /** Every event is suspect, until a person resumes the route. */
  public static final long UNTIL_RESUMED = 1L << 60;
}

package linetally.agent.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Ascii;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A span for which a source cannot know that it has missed nothing. Times are epoch milliseconds.
 *
 * @param time when the source noticed
 * @param start when it last knew, or null if it never did
 * @param end when it knew again
 * @param from the first sequence number that was missed, or the counter's reading before
 * @param to the last, or the reading after
 * @param least how many parts were missed at least, if that is known. Below 0, so many records are
 *     too many.
 * @param most the same, at most
 * @param cause a code for a cause that can last. Gaps that share it and follow each other are one.
 */
public record Gap(
    @JsonProperty("time") long time,
    @JsonProperty("start") @Nullable Long start,
    @JsonProperty("end") long end,
    @JsonProperty("from") @Nullable Long from,
    @JsonProperty("to") @Nullable Long to,
    @JsonProperty("least") @Nullable Long least,
    @JsonProperty("most") @Nullable Long most,
    @JsonProperty("cause") @Nullable String cause,
    @JsonProperty("detail") String detail) {
  private static final long NEAR = Duration.ofMinutes(10).toMillis();

  private static final long AHEAD = Duration.ofDays(7).toMillis();

  public Gap {
    if (end == 0) {
      // Format 1 stored only when a gap was noticed.
      start = time;
      end = time;
    } else if (start != null && start > end) {
      // The wall clock was set back in between. Nothing shows how long the gap has lasted, so it
      // reaches back from the new time, and ahead from the old one.
      end = start + AHEAD;
      start = null;
      detail = "The PC's clock was set back, so the times of this gap are not known. " + detail;
    }
    detail = Ascii.truncate(detail, 1_000, "...");
  }

  /**
   * A gap that ends now.
   *
   * @param start 0 if the source never knew
   */
  public static Gap of(long start, long now, String detail) {
    return new Gap(now, start == 0 ? null : start, now, null, null, null, null, null, detail);
  }

  public Gap between(long first, long last) {
    return new Gap(time, start, end, first, last, least, most, cause, detail);
  }

  public Gap missing(long atLeast, @Nullable Long atMost) {
    return new Gap(time, start, end, from, to, atLeast, atMost, cause, detail);
  }

  public Gap causedBy(String code) {
    return new Gap(time, start, end, from, to, least, most, code, detail);
  }

  /** Whether it is known that the count is wrong. */
  public boolean showsAWrongCount() {
    return least != null && least != 0;
  }

  public boolean overlaps(long since, long until) {
    return (start == null || start < until) && end >= since;
  }

  /** Whether a later gap is more of this one. */
  public boolean goesOnIn(Gap later) {
    return cause != null
        && cause.equals(later.cause)
        && (later.start == null || later.start <= end + NEAR);
  }

  /** This gap, widened to hold another too. */
  public Gap including(Gap other) {
    Long first = start == null || other.start == null ? null : (Long) Math.min(start, other.start);
    return new Gap(time, first, Math.max(end, other.end), null, null, null, null, cause, detail);
  }

  /** This gap, for a ledger that has lost its own records up to a time. */
  public Gap afterRestore(long restoredAt) {
    String lost =
        " The ledger was restored in that time, so the store may have these parts already. Look"
            + " there first.";
    return least == null || least <= 0 || (start == null ? 0 : start) >= restoredAt
        ? this
        : new Gap(time, start, end, from, to, 0L, most, cause, detail + lost);
  }
}

package linetally.agent.rules;

import org.jspecify.annotations.Nullable;

/**
 * How an attempt ended.
 *
 * @param detail the target's answer, or what went wrong. For people: no rule reads it.
 * @param entryId the stored entry, if the reply named it
 */
public record Outcome(Kind kind, String detail, @Nullable String entryId) {
  private static final int MAX_DETAIL = 500;

  /** What the attempt can have done. */
  public enum Kind {
    /** No byte of it left. */
    NOT_SENT,
    /** The target refused the route, without effect: not authorised, unknown node. */
    REFUSED,
    /** The target refused this event, without effect: too large, out of range. */
    REJECTED,
    ACCEPTED,
    /** The target acted, and says that it stored something other than what was sent. */
    ALTERED,
    UNKNOWN;

    public boolean mayHaveActed() {
      return this == ACCEPTED || this == ALTERED || this == UNKNOWN;
    }
  }

  public Outcome {
    detail = shortened(detail);
  }

  public Outcome(Kind kind, String detail) {
    this(kind, detail, null);
  }

  public static Outcome notSent(String detail) {
    return new Outcome(Kind.NOT_SENT, detail);
  }

  public static Outcome refused(String detail) {
    return new Outcome(Kind.REFUSED, detail);
  }

  public static Outcome rejected(String detail) {
    return new Outcome(Kind.REJECTED, detail);
  }

  public static Outcome accepted(String detail) {
    return new Outcome(Kind.ACCEPTED, detail);
  }

  public static Outcome unknown(String detail) {
    return new Outcome(Kind.UNKNOWN, detail);
  }

  /** Other systems' words have no bound of their own. */
  static String shortened(String text) {
    return text.length() <= MAX_DETAIL
        ? text
        : text.substring(0, text.offsetByCodePoints(MAX_DETAIL, -1)) + "...";
  }
}

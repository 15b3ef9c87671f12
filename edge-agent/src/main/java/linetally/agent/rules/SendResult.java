package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * How an attempt ended.
 *
 * @param detail the target's answer, or what went wrong. For people: no rule reads it.
 * @param entryId the stored entry, if the reply named it
 */
public record SendResult(Kind kind, String detail, @Nullable String entryId) {
  private static final int MAX_DETAIL = 500;

  /** What the attempt can have done. */
  public enum Kind {
    /** No byte of it left. */
    @JsonProperty("NOT_SENT")
    NOT_SENT,
    /** The target refused the route, without effect: not authorised, unknown node. */
    @JsonProperty("REFUSED")
    ROUTE_REJECTED,
    /** The target refused this event, without effect: too large, out of range. */
    @JsonProperty("REJECTED")
    EVENT_REJECTED,
    @JsonProperty("ACCEPTED")
    ACCEPTED,
    /** The target acted, and says that it stored something other than what was sent. */
    @JsonProperty("ALTERED")
    ALTERED,
    @JsonProperty("UNKNOWN")
    UNKNOWN;

    public boolean mayHaveActed() {
      return this == ACCEPTED || this == ALTERED || this == UNKNOWN;
    }
  }

  public SendResult {
    detail = shortened(detail);
  }

  public SendResult(Kind kind, String detail) {
    this(kind, detail, null);
  }

  public static SendResult notSent(String detail) {
    return new SendResult(Kind.NOT_SENT, detail);
  }

  public static SendResult routeRejected(String detail) {
    return new SendResult(Kind.ROUTE_REJECTED, detail);
  }

  public static SendResult eventRejected(String detail) {
    return new SendResult(Kind.EVENT_REJECTED, detail);
  }

  public static SendResult accepted(String detail) {
    return new SendResult(Kind.ACCEPTED, detail);
  }

  public static SendResult unknown(String detail) {
    return new SendResult(Kind.UNKNOWN, detail);
  }

  /** A reply says nothing of the values. So where there is a store, only that confirms. */
  public SendResult under(Policy policy) {
    return entryId != null && policy.hasStore()
        ? new SendResult(kind, "Entry " + entryId + ". " + detail)
        : this;
  }

  /** Other systems' words have no bound of their own. */
  static String shortened(String text) {
    return text.length() <= MAX_DETAIL
        ? text
        : text.substring(0, text.offsetByCodePoints(MAX_DETAIL, -1)) + "...";
  }
}

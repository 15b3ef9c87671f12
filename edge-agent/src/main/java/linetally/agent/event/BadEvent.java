package linetally.agent.event;

import static java.util.Objects.requireNonNull;

/** An event that cannot be taken as it is. The message names the field. */
public final class BadEvent extends Exception {
  private static final long serialVersionUID = 1;

  /** What is wrong with it. */
  public enum Kind {
    MALFORMED,
    TOO_LARGE,
    /** Well formed, but no route takes it or it cannot fit its target. */
    UNFIT
  }

  private final Kind kind;

  public BadEvent(Kind kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  public static BadEvent malformed(String message) {
    return new BadEvent(Kind.MALFORMED, message);
  }

  public static BadEvent unfit(String message) {
    return new BadEvent(Kind.UNFIT, message);
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}

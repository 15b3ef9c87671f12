package linetally.agent.adapter.spi;

import linetally.agent.support.Words;

/** A lookup that proves nothing. The message says why, and holds no secret. */
public final class StoreFault extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean tooLarge;
  private final boolean ofOneEvent;

  public StoreFault(String message) {
    this(message, false, false);
  }

  private StoreFault(String message, boolean tooLarge, boolean ofOneEvent) {
    super(message, null, false, false);
    this.ofOneEvent = ofOneEvent;
    this.tooLarge = tooLarge;
  }

  /** An answer past a limit. Asking for fewer ids may get one that is not. */
  public static StoreFault tooLarge(String limit) {
    return new StoreFault(
        "the answer is larger than the limit of "
            + limit
            + "; it must hold only the entries of the action ids asked for",
        true,
        true);
  }

  /** A lookup by business key that fails for this event's values, and may work for others. */
  public static StoreFault ofOneEvent(String message) {
    return new StoreFault(message, false, true);
  }

  public boolean isOfOneEvent() {
    return ofOneEvent;
  }

  public boolean isTooLarge() {
    return tooLarge;
  }

  public static StoreFault unanswered(long timeout) {
    return new StoreFault("no answer within " + Words.duration(timeout));
  }
}

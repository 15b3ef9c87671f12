package linetally.agent.delivery;

/** A lookup that proves nothing. The message says why, and holds no secret. */
public final class StoreFault extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean tooLarge;

  public StoreFault(String message) {
    this(message, false);
  }

  private StoreFault(String message, boolean tooLarge) {
    super(message, null, false, false);
    this.tooLarge = tooLarge;
  }

  /** An answer past a limit. Asking for fewer ids may get one that is not. */
  public static StoreFault tooLarge(String limit) {
    return new StoreFault(
        "the answer is larger than the limit of "
            + limit
            + "; it must hold only the entries of the action ids asked for",
        true);
  }

  public boolean isTooLarge() {
    return tooLarge;
  }
}

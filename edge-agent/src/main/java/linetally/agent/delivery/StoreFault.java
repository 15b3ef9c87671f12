package linetally.agent.delivery;

/** A lookup that proves nothing. The message says why, and holds no secret. */
public final class StoreFault extends RuntimeException {
  private static final long serialVersionUID = 1;

  public StoreFault(String message) {
    super(message, null, false, false);
  }
}

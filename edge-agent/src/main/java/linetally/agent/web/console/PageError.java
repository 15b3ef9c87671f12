package linetally.agent.web.console;

/** A request that gets a page with only this message. */
final class PageError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  PageError(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  int status() {
    return status;
  }
}

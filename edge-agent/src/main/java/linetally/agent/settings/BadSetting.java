package linetally.agent.settings;

/** A wrong configuration. The message has the file, the line and the cause, and never a secret. */
public final class BadSetting extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BadSetting(String message) {
    super(message, null, false, false);
  }
}

package linetally.agent.exchange;

import java.io.IOException;

/** A file that cannot be imported at all. The message says why, and what to do. */
final class BadFile extends IOException {
  private static final long serialVersionUID = 1;

  BadFile(String message) {
    super(message);
  }
}

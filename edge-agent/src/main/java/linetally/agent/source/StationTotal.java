package linetally.agent.source;

import java.io.IOException;

/** A counter of the station's that rises by one for each record, and is not reset. */
public interface StationTotal {
  /**
   * One reading.
   *
   * @param modulus the first value that it never shows
   * @param tag stands for what was read. Another tag's count is no rise.
   */
  record Reading(long value, long modulus, String tag) {}

  /**
   * Reads it, within a deadline.
   *
   * @throws IOException if it cannot be read just now. The message says what to check.
   */
  Reading read() throws IOException;

  /** Whether the first try to connect is still under way. */
  default boolean isStarting() {
    return false;
  }
}

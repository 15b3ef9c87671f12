package linetally.agent.spi;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import linetally.agent.settings.Expiry;

/** A connection's settings. */
public interface ConnectionSettings {
  /** Which server it is. It may hold a secret. */
  String address();

  /**
   * Connects and logs in, within a deadline, and writes nothing.
   *
   * @return its clock, if it tells
   * @throws IOException with a sentence that says what to check
   */
  Optional<Instant> reach(SharedConnections shared) throws IOException;

  /** The certificates that the connection depends on, as far as this PC holds them. */
  default List<Expiry> expiries() throws IOException {
    return List.of();
  }
}

package linetally.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.rules.State;
import org.apache.commons.io.FileUtils;

/** Empty ledgers of site ulm. Creating one takes a second, so they are copies of the first. */
public final class Ledgers {
  private static final Path FIRST = Path.of("target", "ledger-" + UUID.randomUUID());

  private Ledgers() {}

  public static synchronized void create(Path data) throws IOException {
    if (!Files.exists(FIRST)) {
      DerbyLedger.create(FIRST, "ulm");
    }
    FileUtils.copyDirectory(FIRST.toFile(), data.toFile());
  }

  /** A route's progress with no sends, restrictions or incidents. */
  public static RouteCheckpoint checkpoint(
      long clock, long untouched, long active, long unrechecked, Map<State, Long> counts) {
    return new RouteCheckpoint(
        clock,
        untouched,
        active,
        unrechecked,
        0,
        0,
        null,
        false,
        false,
        null,
        0,
        null,
        null,
        counts,
        List.of(),
        0);
  }
}

package linetally.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import linetally.agent.ledger.derby.Ledger;
import org.apache.commons.io.FileUtils;

/** Empty ledgers of site ulm. Creating one takes a second, so they are copies of the first. */
public final class Ledgers {
  private static final Path FIRST = Path.of("target", "ledger-" + UUID.randomUUID());

  private Ledgers() {}

  public static synchronized void create(Path data) throws IOException {
    if (!Files.exists(FIRST)) {
      Ledger.create(FIRST, "ulm");
    }
    FileUtils.copyDirectory(FIRST.toFile(), data.toFile());
  }
}

package linetally.agent.ledger.derby;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.LedgerFault;

/** Work on the ledger of a data folder while no agent has it open. */
public final class ClosedLedger {
  private ClosedLedger() {}

  /**
   * Verifies the ledger, whatever an earlier run has said of it. Returns how many events it has.
   */
  public static long verify(Path data, String site, Consumer<String> progress) throws IOException {
    Database database = new Database(data);
    database.claim();
    long events = verify(database, site, progress);
    Files.deleteIfExists(database.folder().resolve(LedgerFaults.NOTE));
    return events;
  }

  /**
   * Whether the ledger has met damage, or has any. Some shows only when Derby uses a free page
   * again.
   */
  public static boolean isDamaged(Path data, String site, Consumer<String> progress) {
    Database database = new Database(data);
    try {
      database.claim();
      database.faults().checkNote();
      verify(database, site, progress);
      return false;
    } catch (LedgerFault.Damaged e) {
      return true;
    }
  }

  static long verify(Database database, String site, Consumer<String> progress) {
    try (DerbyLedger ledger =
        DerbyLedger.open(database, site, new Disk(database.folder(), 0, Disk.SYSTEM))) {
      return ledger.verify(progress);
    }
  }

  /** Refuses root in another user's data folder. */
  public static void checkOwner(Path data) throws IOException {
    new Database(data).checkOwner();
  }

  /** Puts the closed ledger of a draft data folder in place. An earlier one moves aside. */
  public static void replace(Path data, Path draft, Path aside) throws IOException {
    new Database(data).replaceWith(draft, aside);
  }
}

package linetally.agent.folder;

import java.io.IOException;
import linetally.agent.intake.Item;

/** Takes a file's records, in order. */
interface FileRecords {
  /**
   * Takes one.
   *
   * @param unfinished whether the writer may still be in the middle of it
   */
  void take(Item item, boolean unfinished) throws IOException;
}

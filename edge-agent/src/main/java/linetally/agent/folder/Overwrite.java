package linetally.agent.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.List;
import linetally.agent.intake.Batch;
import linetally.agent.intake.Inlet;
import linetally.agent.ledger.Gap;
import linetally.agent.record.Item;
import linetally.agent.record.RecordShape;

/**
 * Decides whether a file that was overwritten can have held records that no poll saw. It cannot if
 * it still has one of the earlier records, as a circular log does, or if its first id follows the
 * last.
 */
record Overwrite(Inlet inlet, String name, FileMark mark) {
  /**
   * Looks at the file's next records, before they are committed.
   *
   * @param atEnd whether the file has no more
   * @param settled whether its writer has rested
   */
  void judge(List<Item> items, boolean atEnd, boolean settled, Batch batch) {
    FileMark.Replaced before = mark.replaced;
    if (before != null) {
      boolean follows =
          !items.isEmpty()
              && mark.nextId == null
              && digest(items.get(0).id(), 0).equals(before.nextId());
      if (follows || (!items.isEmpty() && inlet.anyStoodIn(items, before.origin()))) {
        mark.replaced = null;
      } else if (atEnd && !(items.isEmpty() && (mark.hasRowToTake() || !settled))) {
        Gap gap =
            Gap.of(
                    before.lastSeen(),
                    inlet.clocks().wall(),
                    "%s was overwritten, and nothing shows that the agent saw every record in it. Have the station add to its file or write new ones, or set the source's sequence."
                        .formatted(name))
                .causedBy("overwritten");
        if (items.stream().anyMatch(item -> item.number() != null)) {
          batch.gapUnlessNumbered(gap);
        } else {
          batch.gapUnlessNumbersGoOn(gap);
        }
        mark.replaced = null;
      }
    }
    if (!items.isEmpty()) {
      mark.nextId = digest(items.get(items.size() - 1).id(), 1);
    }
  }

  /**
   * Of the id that comes some steps after this one. An id that ends in no number has none after it.
   */
  private static String digest(String id, int steps) {
    String text =
        RecordShape.lastNumber(id)
            .map(last -> last.series() + "\n" + (last.value() + steps))
            .orElse(id + steps);
    return Hashing.murmur3_128().hashString(text, UTF_8).toString().substring(0, 12);
  }
}

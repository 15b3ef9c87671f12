package linetally.agent.ledger.derby;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEntry;

/** Says whether an event's other deliveries let one be purged. It serves one block's purge. */
final class OtherDeliveries {
  private final Sql sql;
  private final Map<Long, Set<Long>> openByBlock = new HashMap<>();

  OtherDeliveries(Sql sql) {
    this.sql = sql;
  }

  /** None goes while another is open. The first has the JSON, so it goes last. */
  boolean allowPurge(EventRows.Stored delivery) throws SQLException {
    for (long key : AlsoRows.of(sql, delivery.firstKey())) {
      if (delivery.also() ? isOpen(key) : !PurgedBlock.read(sql, key).has(key)) {
        return false;
      }
    }
    return !delivery.also() || !isOpen(delivery.firstKey());
  }

  private boolean isOpen(long key) throws SQLException {
    long block = EventKeys.block(key);
    Set<Long> open = openByBlock.get(block);
    if (open == null) {
      long end = EventKeys.blockEnd(block);
      Map<Long, List<HistoryEntry>> histories =
          new HistoryRows().read(sql, block, end).entries(any -> true);
      PurgedBlock purged = PurgedBlock.read(sql, block);
      open =
          LongStream.rangeClosed(block, end)
              .filter(
                  one ->
                      !purged.has(one)
                          && !new History(histories.getOrDefault(one, List.of()))
                              .status()
                              .settled())
              .boxed()
              .collect(Collectors.toSet());
      openByBlock.put(block, open);
    }
    return open.contains(key);
  }
}

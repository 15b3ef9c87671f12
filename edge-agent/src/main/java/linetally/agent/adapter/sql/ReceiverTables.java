package linetally.agent.adapter.sql;

import java.util.List;
import java.util.function.Consumer;
import linetally.agent.receiver.EventTable;
import linetally.agent.support.settings.Section;

/**
 * What a receiver writes to: its own table of events, or the site's statement with a guard table.
 * Each has a side table.
 */
public interface ReceiverTables {
  static ReceiverTables read(SqlDatabase database, Section receive, String site) {
    for (String key : receive.has("statement") ? List.of("table") : SiteStatement.KEYS) {
      if (receive.has(key)) {
        throw receive
            .get(key)
            .wrong(
                receive.has("statement")
                    ? "does not go with statement. Keep one of them"
                    : "goes only with statement");
      }
    }
    return receive.has("statement")
        ? BookingTables.read(database, receive, site)
        : new EventSchema(database, receive);
  }

  /** Whether it writes a time of day in the plant's zone. */
  default boolean needsPlantZone() {
    return false;
  }

  /** What an administrator runs if the receiver may not. */
  String ddl();

  /** What is wrong with the tables. It creates nothing. */
  List<String> check();

  /**
   * It connects at its first use.
   *
   * @param administrator given the DDL, once, if the tables are missing and cannot be created
   */
  EventTable open(Consumer<String> administrator);
}

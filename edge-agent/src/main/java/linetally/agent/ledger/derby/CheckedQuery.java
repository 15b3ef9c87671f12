package linetally.agent.ledger.derby;

import com.google.common.collect.ImmutableMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A query that goes through an index to a table's rows. If Derby cannot read a row's page, it
 * leaves the row out without a word. So the index is also read alone, and each of its keys must
 * have a row. The query's conditions may name only the index's columns.
 *
 * @param keys the query on the index alone
 * @param rows the query itself, with the key as one more column
 */
record CheckedQuery(String table, String keys, String rows) {
  private static final Pattern PARTS =
      Pattern.compile("(?s)SELECT (.+?)( FROM (\\w+) --DERBY-PROPERTIES \\w+=(\\w+)\\n.*)");

  /** By index, the column that tells neighbouring rows apart. */
  private static final Map<String, String> KEYS =
      ImmutableMap.<String, String>builder()
          .put("audit_by_number", "number")
          .put("backlog_by_end", "ended")
          .put("business_key_by_key", "event_key")
          .put("claim_by_entry", "entry")
          .put("event_by_action_id", "action_id")
          .put("event_by_key", "last_key")
          .put("fingerprint_by_hash", "hash")
          .put("gap_by_number", "number")
          .put("history_by_key", "commit_no")
          .put("listing_by_key", "event_key")
          .put("mark_by_name", "name")
          .put("purge_by_key", "first_key")
          .put("purged_by_time", "quarter")
          .put("revision_by_period", "number")
          .put("summary_by_key", "first_key")
          .buildOrThrow();

  /** Empty if the query reads only an index, or only a table. Derby reports damage in those. */
  static Optional<CheckedQuery> of(String query) {
    Matcher parts = PARTS.matcher(query);
    return Optional.ofNullable(parts.matches() ? KEYS.get(parts.group(4)) : null)
        .map(
            key ->
                new CheckedQuery(
                    parts.group(3),
                    "SELECT " + key + parts.group(2),
                    "SELECT " + parts.group(1) + ", " + key + " AS checked_key" + parts.group(2)));
  }
}

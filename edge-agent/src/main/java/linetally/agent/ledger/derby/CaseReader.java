package linetally.agent.ledger.derby;

import static linetally.agent.ledger.derby.EventKeys.BLOCK;

import com.google.common.base.Strings;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import linetally.agent.ledger.CaseGroup;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryPage;
import linetally.agent.rules.Reason;

/** Reads the open cases, by route and in recorded order. The first cursor is 0. */
public final class CaseReader {

  private static final int COUNTED_AT_ONCE = 2_000;

  /** Takes events one at a time. */
  public interface Visitor<X extends Exception> {
    void visit(Delivery delivery) throws X;
  }

  private final StoredRoutes routes;
  private final LedgerThread thread;

  CaseReader(StoredRoutes routes) {
    this.routes = routes;
    this.thread = routes.thread;
  }

  public DeliveryPage page(long cursor, int limit) {
    return page(limit, "reason <> ''", cursor, Long.MAX_VALUE);
  }

  public DeliveryPage page(CaseGroup group, long cursor, int limit) {
    StoredRoute route = routes.named(group.route());
    long after = Math.max(cursor, route.key(0));
    long last = route.key(EventKeys.LAST_POSITION);
    String incident = Strings.nullToEmpty(group.incident());
    return page(
        limit,
        "reason = ? AND incident = ?",
        after,
        last,
        StoredForm.name(group.reason()),
        incident);
  }

  private DeliveryPage page(int limit, String condition, Object... values) {
    String query = StoredRoute.LISTED + condition + " ORDER BY event_key";
    List<Long> keys = thread.list(limit, query, limit + 1, row -> row.getLong(1), values);
    EncodedPage page =
        thread.run(
            limit, sql -> routes.page().each(sql, keys.subList(0, Math.min(limit, keys.size()))));
    // A case may have closed between the two reads.
    return new DeliveryPage(
        page.decode().stream()
            .filter(delivery -> delivery.history().status().reason() != null)
            .toList(),
        page.after(keys).stream().mapToLong(Long::longValue).findFirst());
  }

  /** Gives each case to the visitor, page by page. */
  public <X extends Exception> void each(Visitor<X> visitor) throws X {
    for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
      DeliveryPage page = page(cursor.getAsLong(), BLOCK);
      for (Delivery delivery : page.deliveries()) {
        visitor.visit(delivery);
      }
      cursor = page.next();
    }
  }

  /** How many cases each group has. It reads no event. */
  public Map<CaseGroup, Long> groups() {
    String query = StoredRoute.LISTED + "reason <> '' ORDER BY event_key";
    Map<CaseGroup, Long> counts = new LinkedHashMap<>();
    for (long from = 0; ; ) {
      List<Listed> page =
          thread.list(BLOCK, query, COUNTED_AT_ONCE, this::listed, from, Long.MAX_VALUE);
      page.forEach(one -> counts.merge(one.group(), 1L, Long::sum));
      if (page.size() < COUNTED_AT_ONCE) {
        return counts;
      }
      from = page.get(page.size() - 1).key() + 1;
    }
  }

  private record Listed(long key, CaseGroup group) {}

  private Listed listed(ResultSet row) throws SQLException {
    long key = row.getLong(1);
    Reason reason = StoredForm.constant(Reason.class, row.getString(2));
    return new Listed(
        key, new CaseGroup(routes.nameOf(key), reason, Strings.emptyToNull(row.getString(3))));
  }
}

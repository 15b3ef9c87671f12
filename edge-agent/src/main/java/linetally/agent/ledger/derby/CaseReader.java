package linetally.agent.ledger.derby;

import com.google.common.base.Strings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.IntFunction;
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

  private final LedgerThread thread;
  private final String site;
  private final Function<String, StoredRoute> routes;
  private final IntFunction<String> routeName;

  CaseReader(
      LedgerThread thread,
      String site,
      Function<String, StoredRoute> routes,
      IntFunction<String> routeName) {
    this.thread = thread;
    this.site = site;
    this.routes = routes;
    this.routeName = routeName;
  }

  public DeliveryPage page(long cursor, int limit) {
    return page(limit, "reason <> ''", cursor, Long.MAX_VALUE);
  }

  public DeliveryPage page(CaseGroup group, long cursor, int limit) {
    int route = routes.apply(group.route()).number();
    return page(
        limit,
        "reason = ? AND incident = ?",
        Math.max(cursor, EventKeys.of(route, 0)),
        EventKeys.of(route, EventKeys.LAST_POSITION),
        StoredForm.name(group.reason()),
        Strings.nullToEmpty(group.incident()));
  }

  private DeliveryPage page(int limit, String condition, Object... values) {
    List<Long> keys =
        thread.run(
            limit,
            sql ->
                sql.list(
                    StoredRoute.LISTED + condition + " ORDER BY event_key",
                    limit + 1,
                    row -> row.getLong(1),
                    values));
    EncodedPage page =
        thread.run(
            limit,
            sql -> new EncodedPage(site).each(sql, keys.subList(0, Math.min(limit, keys.size()))));
    // A case may have closed between the two reads.
    return new DeliveryPage(
        page.decode(routeName).stream()
            .filter(delivery -> delivery.history().status().reason() != null)
            .toList(),
        page.after(keys).stream().mapToLong(Long::longValue).findFirst());
  }

  /** Gives each case to the visitor, page by page. */
  public <X extends Exception> void each(Visitor<X> visitor) throws X {
    for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
      DeliveryPage page = page(cursor.getAsLong(), EventKeys.BLOCK);
      for (Delivery delivery : page.deliveries()) {
        visitor.visit(delivery);
      }
      cursor = page.next();
    }
  }

  /** How many cases each group has. It reads no event. */
  public Map<CaseGroup, Long> groups() {
    Map<CaseGroup, Long> counts = new LinkedHashMap<>();
    for (long from = 0; ; ) {
      long start = from;
      List<Long> keys =
          thread.run(
              EventKeys.BLOCK,
              sql ->
                  sql.list(
                      StoredRoute.LISTED + "reason <> '' ORDER BY event_key",
                      COUNTED_AT_ONCE,
                      row -> {
                        counts.merge(
                            new CaseGroup(
                                routeName.apply(EventKeys.route(row.getLong(1))),
                                StoredForm.constant(Reason.class, row.getString(2)),
                                Strings.emptyToNull(row.getString(3))),
                            1L,
                            Long::sum);
                        return row.getLong(1);
                      },
                      start,
                      Long.MAX_VALUE));
      if (keys.size() < COUNTED_AT_ONCE) {
        return counts;
      }
      from = keys.get(keys.size() - 1) + 1;
    }
  }
}

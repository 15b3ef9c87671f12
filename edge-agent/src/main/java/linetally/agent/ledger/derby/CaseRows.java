package linetally.agent.ledger.derby;

import static java.util.Objects.requireNonNull;
import static linetally.agent.ledger.derby.EventKeys.BLOCK;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Predicate;
import linetally.agent.ledger.CaseGroup;
import linetally.agent.ledger.CaseReader;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.DeliveryPage;
import linetally.agent.ledger.ListingRow;

/** {@link CaseReader} in Derby. */
final class CaseRows implements CaseReader {

  private static final int COUNTED_AT_ONCE = 2_000;

  private final StoredRoutes routes;
  private final LedgerThread thread;

  CaseRows(StoredRoutes routes) {
    this.routes = routes;
    this.thread = routes.thread;
  }

  @Override
  public DeliveryPage page(long cursor, int limit) {
    return page(cursor, Long.MAX_VALUE, limit, ListingRow::isCase);
  }

  @Override
  public DeliveryPage page(CaseGroup group, long cursor, int limit) {
    StoredRoute route = routes.named(group.route());
    long after = Math.max(cursor, route.key(0));
    long last = route.key(EventKeys.LAST_POSITION);
    return page(
        after,
        last,
        limit,
        row -> row.reason() == group.reason() && Objects.equals(row.incident(), group.incident()));
  }

  private DeliveryPage page(long first, long last, int limit, Predicate<ListingRow> wanted) {
    List<Long> keys =
        thread.run(limit, sql -> ListingRows.keys(sql, first, last, limit + 1, wanted));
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

  @Override
  public <X extends Exception> void each(Visitor<X> visitor) throws X {
    for (OptionalLong cursor = OptionalLong.of(0); cursor.isPresent(); ) {
      DeliveryPage page = page(cursor.getAsLong(), BLOCK);
      for (Delivery delivery : page.deliveries()) {
        visitor.visit(delivery);
      }
      cursor = page.next();
    }
  }

  @Override
  public Map<CaseGroup, Long> groups() {
    Map<CaseGroup, Long> counts = new LinkedHashMap<>();
    for (long from = 0; ; ) {
      long first = from;
      var page =
          thread.run(
              BLOCK,
              sql ->
                  ListingRows.read(
                      sql, first, Long.MAX_VALUE, COUNTED_AT_ONCE, ListingRow::isCase));
      page.forEach(
          (key, row) ->
              counts.merge(
                  new CaseGroup(routes.nameOf(key), requireNonNull(row.reason()), row.incident()),
                  1L,
                  Long::sum));
      if (page.size() < COUNTED_AT_ONCE) {
        return counts;
      }
      from = page.lastKey() + 1;
    }
  }
}

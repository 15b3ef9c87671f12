package linetally.agent.ledger.derby;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import linetally.agent.ledger.RouteCheckpoint;

/** The ledger's routes, by name and by number. */
final class StoredRoutes {
  final LedgerThread thread;
  private final String site;
  private final List<StoredRoute> all = new CopyOnWriteArrayList<>();

  StoredRoutes(Connection connection, String site) {
    this.site = site;
    this.thread = new LedgerThread(connection, () -> all.forEach(StoredRoute::committed));
  }

  void load() {
    String query = "SELECT route, name, progress, commits FROM route ORDER BY route";
    all.addAll(thread.list(1, query, Integer.MAX_VALUE, this::read));
    for (StoredRoute route : all) {
      thread.run(1, route::resume);
    }
  }

  private StoredRoute read(ResultSet row) throws SQLException {
    RouteCheckpoint checkpoint = StoredForm.checkpoint(row.getString(3));
    return new StoredRoute(this, row.getInt(1), row.getString(2), checkpoint, row.getLong(4));
  }

  /** Makes the route at its first use. */
  synchronized StoredRoute ensure(String name) {
    if (!names().contains(name)) {
      int number = all.size() + 1;
      String insert = "INSERT INTO route (route, name, progress, commits) VALUES (?, ?, ?, 0)";
      thread.update(insert, number, name, StoredForm.write(RouteCheckpoint.NONE));
      all.add(new StoredRoute(this, number, name, RouteCheckpoint.NONE, 0));
    }
    return named(name);
  }

  StoredRoute named(String name) {
    Optional<StoredRoute> found = all.stream().filter(one -> one.name().equals(name)).findFirst();
    return found.orElseThrow(() -> new IllegalArgumentException("The ledger has no route " + name));
  }

  String nameOf(long key) {
    return all.get(EventKeys.route(key) - 1).name();
  }

  List<StoredRoute> all() {
    return all;
  }

  List<String> names() {
    return all.stream().map(StoredRoute::name).toList();
  }

  EncodedPage page() {
    return new EncodedPage(site, this::nameOf);
  }
}

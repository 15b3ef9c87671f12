package linetally.agent.ledger.derby;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import linetally.agent.event.Event;
import linetally.agent.ledger.NewestEvents;

/** {@link NewestEvents} in Derby. */
final class NewestRows implements NewestEvents {
  /** One reading holds up the ledger's thread for about this many bytes. */
  private static final int USUAL_BYTES = 256 * 1024;

  private static final int MAX_BYTES = 8 * USUAL_BYTES;

  private final StoredRoutes routes;
  private final List<Reader> readers = new ArrayList<>();

  NewestRows(StoredRoutes routes, String cursor) {
    this.routes = routes;
    List<String> positions = Splitter.on('.').splitToList(cursor);
    for (StoredRoute route : routes.all()) {
      Long given =
          readers.size() < positions.size() ? Longs.tryParse(positions.get(readers.size())) : null;
      readers.add(
          new Reader(
              route,
              given == null
                  ? route.recorded()
                  : Longs.constrainToRange(given, 0, route.recorded())));
    }
  }

  @Override
  public Optional<Event> next() {
    while (true) {
      Reader newest = null;
      for (Reader reader : readers) {
        if (reader.fill() && (newest == null || reader.recordedAt().isAfter(newest.recordedAt()))) {
          newest = reader;
        }
      }
      if (newest == null) {
        return Optional.empty();
      }
      EventRows.Stored stored = newest.read.removeLast();
      if (!stored.also()) {
        return Optional.of(stored.event());
      }
    }
  }

  @Override
  public String cursor() {
    return readers.stream()
        .map(reader -> Long.toString(reader.position()))
        .collect(Collectors.joining("."));
  }

  @Override
  public int progress() {
    long left = readers.stream().mapToLong(Reader::position).sum();
    long all = readers.stream().mapToLong(reader -> reader.route.recorded()).sum();
    return left == 0 ? 100 : (int) ((all - left) * 100 / all);
  }

  /** One route. Derby reads only forwards, so it takes span after span, each before the last. */
  private final class Reader {
    private final StoredRoute route;
    private final Deque<EventRows.Stored> read = new ArrayDeque<>();

    /** The last position that has not been read. */
    private long unread;

    private long span = 4;
    private long bytes;

    Reader(StoredRoute route, long position) {
      this.route = route;
      this.unread = position;
    }

    long position() {
      return read.isEmpty() ? unread : EventKeys.position(read.getLast().key());
    }

    Instant recordedAt() {
      return read.getLast().event().recordedAt();
    }

    /** Returns whether the route has more. */
    boolean fill() {
      while (read.isEmpty() && unread > 0) {
        long first = Math.max(1, unread - span + 1);
        routes.thread.run(EventKeys.BLOCK, sql -> readSpan(sql, first));
        if (bytes > MAX_BYTES) {
          read.clear();
          span = Math.max(1, span / 8);
        } else {
          unread = first - 1;
          span =
              bytes < USUAL_BYTES / 2
                  ? span * 2
                  : bytes > USUAL_BYTES * 2 ? Math.max(1, span / 2) : span;
        }
      }
      return !read.isEmpty();
    }

    private boolean readSpan(Sql sql, long first) throws SQLException {
      bytes = 0;
      EventRows.scan(
          sql,
          routes.site,
          route.key(first),
          route.key(unread),
          stored -> {
            read.add(stored);
            bytes += 200 + stored.event().json().length;
            return bytes <= MAX_BYTES;
          });
      return true;
    }
  }
}

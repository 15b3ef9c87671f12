package linetally.agent.intake;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.Json;
import linetally.agent.ledger.Arrival;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.SourceState;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source's way into the ledger. A source cannot be told "no", so nothing is refused here: a
 * conflicting or unreadable record is kept, and held.
 */
public final class Inlet {
  private static final Logger LOG = LoggerFactory.getLogger(Inlet.class);

  /**
   * What became of some records. Those that were held before count as conflicts or unreadable
   * again.
   */
  public record Counts(long recorded, long repeats, long conflicts, long unreadable) {
    public static final Counts NONE = new Counts(0, 0, 0, 0);

    public Counts plus(Counts other) {
      return new Counts(
          recorded + other.recorded,
          repeats + other.repeats,
          conflicts + other.conflicts,
          unreadable + other.unreadable);
    }
  }

  /** What the ledger has under a record's id. */
  public enum Known {
    NOTHING,
    THE_SAME,
    SOMETHING_ELSE
  }

  private final String site;
  private final String name;
  private final String eventType;
  private final String route;
  private final Ledger ledger;
  private final SourceLedger own;
  private volatile SourceState state;
  private volatile @Nullable Incident fault;
  private volatile boolean polled;

  public Inlet(String site, String name, String eventType, String route, Ledger ledger) {
    this.site = site;
    this.name = name;
    this.eventType = eventType;
    this.route = route;
    this.ledger = ledger;
    this.own = ledger.source(name);
    this.state = own.state();
  }

  public String name() {
    return name;
  }

  public SourceState state() {
    return state;
  }

  /** The position that was committed last. There is none if the source was of another type then. */
  public <T extends Record> Optional<T> cursor(Class<T> type) {
    try {
      String json = state.cursor();
      return json == null ? Optional.empty() : Optional.of(Json.MAPPER.readValue(json, type));
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }

  public Known known(Item item) {
    return switch (ledger.foresee(List.of(new Arrival(route, readable(item).fields()))).get(0)) {
      case REPEAT -> Known.THE_SAME;
      case CONFLICT -> Known.SOMETHING_ELSE;
      case RECORDED, CORRECTS_UNKNOWN -> Known.NOTHING;
    };
  }

  private SourceCommit.Read readable(Item item) {
    ObjectNode event =
        Json.object()
            .put("source", name)
            .put("id", item.id())
            .put("type", eventType)
            .put("time", item.time() == null ? null : item.time().toString());
    try {
      return new SourceCommit.Read(
          item,
          EventForm.read(
              site, event.set("data", item.data()), Instant.now().truncatedTo(ChronoUnit.MILLIS)));
    } catch (BadEvent e) {
      String raw = item.data().toString();
      return readable(Item.unreadable(item.id() + "\n" + raw, raw, e.getMessage()));
    }
  }

  /** Returns once the batch is on disk. Only then may the source acknowledge it. */
  public synchronized Counts commit(Batch batch) {
    List<SourceCommit.Read> records = batch.items.stream().map(this::readable).toList();
    while (true) {
      SourceCommit commit = new SourceCommit(ledger, name, route, state, batch);
      commit.sort(records);
      SourceState next = commit.state();
      if (own.commit(commit.arrivals, next, batch.gaps)) {
        next.incidents().stream()
            .filter(incident -> !state.incidents().contains(incident))
            .forEach(
                incident -> LOG.warn("Incident {} began. {}", incident.id(), incident.message()));
        state = next;
        return commit.counts;
      }
    }
  }

  /** Closes the incidents that only a person can close. Their cases stay. */
  public synchronized void clear() {
    SourceState next =
        new SourceState(
            state.cursor(),
            state.recorded(),
            state.held(),
            state.gaps(),
            state.lastGaps(),
            List.of(),
            state.incidentCount());
    own.commit(List.of(), next, List.of());
    state.incidents().forEach(incident -> LOG.info("Incident {} is over.", incident.id()));
    state = next;
  }

  /** Says why the source cannot be read or, with null, that it can. */
  void setFault(@Nullable String cause) {
    Incident before = fault;
    String id = SourceCommit.idOf(name, Incident.Kind.SOURCE_FAILS);
    fault =
        cause == null
            ? null
            : new Incident(
                id,
                Incident.Kind.SOURCE_FAILS,
                "Source " + name + ": " + cause,
                before == null ? System.currentTimeMillis() : before.since());
    polled = true;
    if (before == null && cause != null) {
      LOG.warn("Incident {} began. Source {}: {}", id, name, cause);
    } else if (before != null && cause == null) {
      LOG.info("Incident {} is over.", id);
    }
  }

  /** Whether the disk is above its reserve. While it is not, the source is not read. */
  public boolean hasRoom() {
    return ledger.disk().hasRoom();
  }

  public String condition() {
    return fault != null || !hasRoom() ? "blocked" : polled ? "running" : "connecting";
  }

  public List<Incident> incidents() {
    return Stream.concat(Stream.ofNullable(fault), state.incidents().stream()).toList();
  }

  public List<Gap> gaps(long after, int limit) {
    return own.gaps(after, limit);
  }

  public Map<String, String> marks() {
    return own.marks();
  }

  public void mark(String thing, @Nullable String mark) {
    own.mark(thing, mark);
  }
}

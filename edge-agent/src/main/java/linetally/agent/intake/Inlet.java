package linetally.agent.intake;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.EventForm;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.Purged;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.SourceState;
import linetally.agent.rules.Fact;
import linetally.agent.rules.Reason;
import linetally.agent.rules.Words;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source's way into the ledger. A source cannot be told "no", so nothing is refused here: a
 * conflicting or unreadable record is kept, and held.
 */
public final class Inlet {
  private static final Logger LOG = LoggerFactory.getLogger(Inlet.class);
  private static final int LAST_GAPS = 5;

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
    return switch (ledger
        .foresee(List.of(new Ledger.Arrival(route, readable(item).fields())))
        .get(0)) {
      case REPEAT -> Known.THE_SAME;
      case CONFLICT -> Known.SOMETHING_ELSE;
      case RECORDED, CORRECTS_UNKNOWN -> Known.NOTHING;
    };
  }

  private record Read(Item item, Fields fields) {}

  private Read readable(Item item) {
    ObjectNode event =
        Json.object()
            .put("source", name)
            .put("id", item.id())
            .put("type", eventType)
            .put("time", item.time() == null ? null : item.time().toString());
    try {
      return new Read(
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
    List<Read> records = batch.items.stream().map(this::readable).toList();
    while (true) {
      Commit commit = new Commit(batch);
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

  /** Works out what one batch adds. */
  private final class Commit {
    final Batch batch;
    final List<Ledger.Arrival> arrivals = new ArrayList<>();
    final List<Incident> incidents = new ArrayList<>(state.incidents());
    long incidentCount = state.incidentCount();
    long held;
    Counts counts = Counts.NONE;

    Commit(Batch batch) {
      this.batch = batch;
      if (batch.lostTrack != null) {
        String unused = incident(Incident.Kind.LOST_TRACK, batch.lostTrack);
      }
    }

    void sort(List<Read> records) {
      List<Ledger.Admission> foreseen =
          records.isEmpty()
              ? List.of()
              : ledger.foresee(
                  records.stream().map(read -> new Ledger.Arrival(route, read.fields())).toList());
      Map<ActionId, Fields> inBatch = new HashMap<>();
      for (int i = 0; i < records.size(); i++) {
        Read read = records.get(i);
        Fields fields = read.fields();
        boolean conflict = foreseen.get(i) == Ledger.Admission.CONFLICT;
        Fields earlier =
            conflict
                ? ledger
                    .find(fields.event().actionId())
                    .map(found -> found.event().fields())
                    .orElse(null)
                : inBatch.putIfAbsent(fields.event().actionId(), fields);
        Optional<String> difference =
            read.item().isUnreadable()
                ? Optional.empty()
                : earlier != null
                    ? Content.difference(earlier.content(), fields.content())
                    : conflict ? Optional.of(Purged.DIFFERENCE) : Optional.empty();
        boolean fresh = earlier == null && foreseen.get(i) == Ledger.Admission.RECORDED;
        if (difference.isPresent()) {
          keepConflict(fields, difference.get());
        } else if (fresh) {
          add(read);
        }
        counts =
            counts.plus(
                difference.isPresent()
                    ? new Counts(0, 0, 1, 0)
                    : read.item().isUnreadable()
                        ? new Counts(0, 0, 0, 1)
                        : fresh ? new Counts(1, 0, 0, 0) : new Counts(0, 1, 0, 0));
      }
    }

    private void add(Read read) {
      Reason reason = read.item().reservation();
      String incident =
          reason == Reason.UNREADABLE
              ? incident(
                  Incident.Kind.UNREADABLE,
                  "records cannot be read, and are held as cases. The first: "
                      + read.item().detail())
              : reason == Reason.AMBIGUOUS
                  ? incident(
                      Incident.Kind.LOST_TRACK,
                      "a record is held as a case. " + read.item().detail())
                  : null;
      held += incident == null ? 0 : 1;
      arrivals.add(
          new Ledger.Arrival(
              route,
              read.fields(),
              reason == null ? null : new Fact.Held(reason, read.item().detail(), incident)));
    }

    /** Its action id also hashes its content, so that the same conflict is kept only once. */
    private void keepConflict(Fields fields, String difference) {
      Event event = fields.event();
      ActionId actionId =
          ActionId.derive(
              site,
              name,
              fields.id() + "\n" + HexFormat.of().formatHex(Content.hash(fields.content())));
      if (!ledger.knows(actionId)
          && arrivals.stream().noneMatch(arrival -> arrival.event().actionId().equals(actionId))) {
        String incident =
            incident(
                Incident.Kind.CONFLICTS,
                "ids that were recorded before have come again with other content, and are held as"
                    + " cases. The first is "
                    + fields.id()
                    + ": "
                    + difference
                    + ".");
        arrivals.add(
            new Ledger.Arrival(
                route,
                new Event(site, actionId, event.recordedAt(), event.json()).fields(),
                new Fact.Held(Reason.CONFLICT, difference, incident)));
        held++;
      }
    }

    /** The id of the open incident of this kind, which is opened if there is none. */
    private String incident(Incident.Kind kind, String cause) {
      for (Incident open : incidents) {
        if (open.kind() == kind) {
          return open.id();
        }
      }
      String id = idOf(kind) + "-" + ++incidentCount;
      incidents.add(
          new Incident(
              id,
              kind,
              "Source %s: %s Once that is understood, run: edge-agent source clear '%s'"
                  .formatted(name, Ascii.truncate(cause, 1_000, "..."), name),
              System.currentTimeMillis()));
      return id;
    }

    SourceState state() {
      List<Gap> gaps = Stream.concat(state.lastGaps().stream(), batch.gaps.stream()).toList();
      return new SourceState(
          batch.cursor == null ? state.cursor() : Json.MAPPER.valueToTree(batch.cursor).toString(),
          state.recorded() + arrivals.size(),
          state.held() + held,
          state.gaps() + batch.gaps.size(),
          List.copyOf(gaps.subList(Math.max(0, gaps.size() - LAST_GAPS), gaps.size())),
          List.copyOf(incidents),
          incidentCount);
    }
  }

  private String idOf(Incident.Kind kind) {
    return name.replaceAll("[^\\p{L}\\p{N}._-]", "_") + "-" + Words.of(kind);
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
    String id = idOf(Incident.Kind.SOURCE_FAILS);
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

package linetally.agent.intake;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.intake.Inlet.Counts;
import linetally.agent.ledger.Admission;
import linetally.agent.ledger.Arrival;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.Purged;
import linetally.agent.ledger.SourceState;
import linetally.agent.rules.Fact;
import linetally.agent.rules.Reason;
import linetally.agent.rules.Words;

/** Works out what one batch of a source adds: events, held records, gaps and incidents. */
final class SourceCommit {
  private static final int LAST_GAPS = 5;

  /** A record, and the event that it makes. */
  record Read(Item item, Fields fields) {}

  final List<Arrival> arrivals = new ArrayList<>();
  Counts counts = Counts.NONE;
  private final Ledger ledger;
  private final String name;
  private final String route;
  private final SourceState state;
  private final Batch batch;
  private final List<Incident> incidents;
  private long incidentCount;
  private long held;

  SourceCommit(Ledger ledger, String name, String route, SourceState state, Batch batch) {
    this.ledger = ledger;
    this.name = name;
    this.route = route;
    this.state = state;
    this.batch = batch;
    this.incidents = new ArrayList<>(state.incidents());
    this.incidentCount = state.incidentCount();
    if (batch.lostTrack != null) {
      String unused = incident(Incident.Kind.LOST_TRACK, batch.lostTrack);
    }
  }

  void sort(List<Read> records) {
    List<Admission> foreseen =
        records.isEmpty()
            ? List.of()
            : ledger.foresee(
                records.stream().map(read -> new Arrival(route, read.fields())).toList());
    Map<ActionId, Fields> inBatch = new HashMap<>();
    for (int i = 0; i < records.size(); i++) {
      Read read = records.get(i);
      Fields fields = read.fields();
      boolean conflict = foreseen.get(i) == Admission.CONFLICT;
      Fields earlier =
          conflict
              ? ledger
                  .find(fields.event().actionId())
                  .map(found -> found.event().fields())
                  .orElse(null)
              : inBatch.putIfAbsent(fields.event().actionId(), fields);
      boolean fresh = earlier == null && foreseen.get(i) == Admission.RECORDED;
      if (fresh) {
        add(read);
      }
      Optional<String> difference =
          earlier != null
              ? Content.difference(earlier.content(), fields.content())
              : conflict ? Optional.of(Purged.DIFFERENCE) : Optional.empty();
      if (read.item().isUnreadable()) {
        counts = counts.plus(new Counts(0, 0, 0, 1));
      } else if (difference.isPresent()) {
        keepConflict(fields, difference.get());
        counts = counts.plus(new Counts(0, 0, 1, 0));
      } else {
        counts = counts.plus(fresh ? new Counts(1, 0, 0, 0) : new Counts(0, 1, 0, 0));
      }
    }
  }

  private void add(Read read) {
    Reason reason = read.item().reservation();
    String incident =
        reason == Reason.UNREADABLE
            ? incident(
                Incident.Kind.UNREADABLE,
                "records cannot be read, and are held as cases. The first: " + read.item().detail())
            : reason == Reason.AMBIGUOUS
                ? incident(
                    Incident.Kind.LOST_TRACK, "a record is held as a case. " + read.item().detail())
                : null;
    held += incident == null ? 0 : 1;
    arrivals.add(
        new Arrival(
            route,
            read.fields(),
            reason == null ? null : new Fact.Held(reason, read.item().detail(), incident)));
  }

  /** Its action id also hashes its content, so that the same conflict is kept only once. */
  private void keepConflict(Fields fields, String difference) {
    Event event = fields.event();
    ActionId actionId =
        ActionId.derive(
            event.site(),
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
          new Arrival(
              route,
              new Event(event.site(), actionId, event.recordedAt(), event.json()).fields(),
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
    String id = idOf(name, kind) + "-" + ++incidentCount;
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

  static String idOf(String source, Incident.Kind kind) {
    return source.replaceAll("[^\\p{L}\\p{N}._-]", "_") + "-" + Words.of(kind);
  }
}

package linetally.agent.source;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.HashCode;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import linetally.agent.event.ActionId;
import linetally.agent.event.Content;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Continuity;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.PurgedEvent;
import linetally.agent.ledger.RecordResult;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.rules.Reason;
import linetally.agent.source.SourceContext.Counts;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.source.record.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Tells the records of one batch apart. The first line that applies to a record wins.
 *
 * <pre>
 * the source's where leaves it out                           skipped, and counted once
 * its fingerprint is known, and its running number is new   a case
 * its fingerprint is known, as often as it now stands here   a repeat, whatever its id is now
 * it stands in this file or message a second time            a case
 * its id is known, with the same content                     a repeat; from a PLC, a new message or a transform, a case
 * its id is known, with other content                        a case: conflict
 * a later record of its file has its id, with other content  a case
 * its id is a known one as a spreadsheet would spell it      a case
 * its start was sent, or closed by a person, before          a case
 * else                                                       an event
 * </pre>
 */
final class RecordSorter {
  private final SourceCommit commit;
  private final SourceLedger ledger;
  private final SourceEvents events;
  private final Continuity continuity;
  private final SourceBatch batch;
  private final BatchFingerprints fingerprints;
  private final Instant now;
  private final String idSettings;
  private final boolean reshapes;

  /** The events of this batch, each with where it stood. */
  private final Map<ActionId, Map.Entry<Fields, Long>> inBatch = new HashMap<>();

  /** The ids that stand in one file or message of this batch with different content. */
  private final Set<ActionId> disputed = new HashSet<>();

  /**
   * Prepares it.
   *
   * @param idSettings a digest of the settings that shape the source's ids now
   * @param reshapes whether different records can give one event, through a group or a transform
   */
  RecordSorter(SourceCommit commit, String idSettings, boolean reshapes) {
    this.commit = commit;
    this.ledger = commit.ledger;
    this.events = commit.events;
    this.continuity = commit.state.continuity();
    this.batch = commit.batch;
    this.fingerprints = commit.fingerprints;
    this.now = commit.now;
    this.idSettings = idSettings;
    this.reshapes = reshapes;
  }

  Counts run() {
    Counts counts = Counts.NONE;
    // A file that is read again has few records that need to be made into events.
    IdentityHashMap<SourceRecord, SourceEvents.Made> made = new IdentityHashMap<>();
    List<SourceRecord> unknown =
        batch.items().stream()
            .filter(record -> !record.isSkipped() && !fingerprints.isKnown(record))
            .toList();
    unknown.forEach(record -> made.put(record, events.make(record, now, batch.arrival)));
    List<RecordResult> results =
        unknown.isEmpty()
            ? List.of()
            : ledger.preview(
                unknown.stream()
                    .map(record -> requireNonNull(made.get(record)).newEvent())
                    .toList());
    IdentityHashMap<SourceRecord, RecordResult> foreseen = new IdentityHashMap<>();
    for (int i = 0; i < unknown.size(); i++) {
      foreseen.put(unknown.get(i), results.get(i));
    }
    findDisputed(made);
    BatchFingerprints.Sighting seen = BatchFingerprints.Sighting.FIRST;
    boolean isNewAgain = false;
    long weight = 0;
    for (SourceBatch.Entry entry : batch.entries) {
      SourceRecord record = entry.record();
      Fingerprint print = record.fingerprint();
      // The events of one record share its sighting.
      seen =
          print == null
              ? BatchFingerprints.Sighting.FIRST
              : print.place() > 1 ? seen : fingerprints.see(print, entry.origin());
      // The events of one record share its number too.
      if (print == null || print.place() <= 1) {
        isNewAgain = seen.known() && commit.hasNewNumber(record);
        weight = weightOf(entry);
      }
      weight = commit.countsEvents() ? weightOf(entry) : weight;
      long before = commit.taken();
      long heldBefore = commit.held();
      Counts one;
      if (record.isSkipped()) {
        // Nothing tells one empty run from the next, and the station's total counts each.
        boolean isNext =
            record.role() == SourceRecord.Role.SKIPPED_MESSAGE
                && record.number() == null
                && record.time() == null;
        one = seen.known() && !isNewAgain && !isNext ? Counts.SKIPPED : commit.skip(record);
      } else if (isNewAgain) {
        SourceEvents.Made again = events.make(record, now, batch.arrival);
        commit.addAgain(again, beside(again, "\n" + commit.recorded()));
        one = Counts.CONFLICT;
      } else if (seen.known()) {
        one =
            record.isUnreadable()
                ? Counts.UNREADABLE
                : seen.held() || seen.occurrence() > 1 ? Counts.CONFLICT : Counts.REPEAT;
      } else if (seen.occurrence() > 1) {
        one = twin(entry, events.make(record, now, batch.arrival), seen.occurrence());
      } else {
        one = sort(entry, requireNonNull(made.get(record)), requireNonNull(foreseen.get(record)));
      }
      counts = counts.plus(one);
      if (commit.taken() > before) {
        commit.count(record, weight, commit.held() > heldBefore);
        weight = 0;
      }
    }
    return counts;
  }

  /** By how much a new record has raised the station's total. A person's own file has not. */
  private long weightOf(SourceBatch.Entry entry) {
    boolean again = entry.completes() != null && ledger.knows(events.actionId(entry.completes()));
    return again || batch.byHand
        ? 0
        : Math.max(commit.countsEvents() ? 1 : 0, batch.weights.getOrDefault(entry.record(), 1L));
  }

  private void findDisputed(IdentityHashMap<SourceRecord, SourceEvents.Made> made) {
    Map<Map.Entry<Long, ActionId>, HashCode> first = new HashMap<>();
    for (SourceBatch.Entry entry : batch.entries) {
      SourceEvents.Made one = made.get(entry.record());
      Fingerprint print = entry.record().fingerprint();
      if (one != null && entry.origin() != 0 && (print == null || !print.ofSecondHour())) {
        NewEvent event = one.newEvent();
        HashCode earlier =
            first.putIfAbsent(
                Map.entry(entry.origin(), event.event().actionId()), event.contentHash());
        if (earlier != null && !earlier.equals(event.contentHash())) {
          disputed.add(event.event().actionId());
        }
      }
    }
  }

  private Counts twin(SourceBatch.Entry entry, SourceEvents.Made made, int occurrence) {
    if (entry.before() == SourceBatch.Before.YES) {
      return Counts.REPEAT;
    }
    boolean unreadable = made.record().isUnreadable();
    keepBeside(
        made,
        "\n" + occurrence,
        unreadable ? Reason.UNREADABLE : Reason.AMBIGUOUS,
        unreadable
            ? made.record().detail()
            : "An equal record stands before it in the same file or message. It is another part, or"
                + " one that was written twice.");
    return unreadable ? Counts.UNREADABLE : Counts.CONFLICT;
  }

  /** For a record whose fingerprint is new. */
  private Counts sort(SourceBatch.Entry entry, SourceEvents.Made made, RecordResult foreseen) {
    SourceRecord record = made.record();
    Fields fields = made.fields();
    ActionId actionId = fields.event().actionId();
    Fingerprint print = record.fingerprint();
    boolean respelled =
        print != null
            && fingerprints.respells(print, entry.origin(), idSettings)
            && !print.ofSecondHour();
    boolean hasEarlier =
        entry.completes() != null && ledger.knows(events.actionId(entry.completes()));
    SourceBatch.Before before = hasEarlier ? SourceBatch.Before.NO : entry.before();
    Map.Entry<Fields, Long> justBefore = inBatch.get(actionId);
    if (before == SourceBatch.Before.YES) {
      return Counts.REPEAT;
    }
    if (justBefore == null && foreseen == RecordResult.RECORDED) {
      inBatch.put(actionId, Map.entry(fields, entry.origin()));
      String doubt =
          disputed.contains(actionId)
              ? "Later records of the same file or message have this id too, with other values. If"
                  + " they are the steps of one part, set the source's group."
              : doubt(entry, before, respelled, hasEarlier);
      commit.add(doubt == null ? record : record.ambiguous(doubt), made, respelled);
      return record.isUnreadable()
          ? Counts.UNREADABLE
          : doubt == null ? Counts.RECORDED : Counts.CONFLICT;
    }
    if (record.isUnreadable()) {
      return Counts.UNREADABLE;
    }
    Optional<Fields> earlier =
        justBefore != null
            ? Optional.of(justBefore.getKey())
            : foreseen == RecordResult.REPEAT
                ? Optional.of(fields)
                : ledger.find(actionId).map(found -> found.event().fields());
    Optional<String> difference =
        earlier.isEmpty()
            ? Optional.of(PurgedEvent.DIFFERENCE)
            : Content.difference(earlier.get().content(), fields.content());
    if (difference.isEmpty() && record.role() == SourceRecord.Role.NEW_PART) {
      keepBeside(
          made,
          "\n" + commit.recorded(),
          Reason.AMBIGUOUS,
          "The station has presented this id before, with the same values. It is the same part"
              + " again, or another with the same id.");
      return Counts.CONFLICT;
    }
    if (difference.isEmpty()) {
      boolean inOnePlace =
          justBefore != null && entry.origin() != 0 && justBefore.getValue() == entry.origin();
      boolean expected =
          before == SourceBatch.Before.PERHAPS
              || (entry.before() == SourceBatch.Before.IN_A_LIST
                  && print != null
                  && print.place() > 0);
      boolean mayBeAnother =
          reshapes
              || (record.role() == SourceRecord.Role.NEW_MESSAGE
                  && (justBefore != null || hasFingerprint(actionId)));
      if (print == null || !(inOnePlace || (mayBeAnother && !expected))) {
        return inOnePlace ? twin(entry, made, 2) : Counts.REPEAT;
      }
      fingerprints.heldAsConflict(print);
      keepBeside(
          made,
          "\n" + print.values() + " " + print.place(),
          Reason.AMBIGUOUS,
          "An earlier record gives the same event, though the two differ as they were written or in"
              + " their topic. It is another part, or the same one again.");
      return Counts.CONFLICT;
    }
    if (print != null && fingerprints.isKnownFromSecondHour(print)) {
      return Counts.REPEAT;
    }
    String firstHour =
        earlier.filter(Fields::hasOwnTime).map(one -> one.time().toString()).orElse("");
    if (print != null
        && print.ofSecondHour()
        && !firstHour.isEmpty()
        && record.id().contains(firstHour)
        && (!Content.same(earlier.orElseThrow().value("data"), record.data())
            || fingerprints.firstHourStoodIn(print, entry.origin()))) {
      // An id has the first of the two hours, unless a part of that hour has taken it.
      SourceEvents.Made later =
          events.make(
              record.withId(record.id().replace(firstHour, String.valueOf(record.time()))),
              now,
              batch.arrival);
      return sort(entry, later, ledger.preview(List.of(later.newEvent())).get(0));
    }
    // Format 1 left out the cells that had no heading, and knew no second hour.
    if (before == SourceBatch.Before.PERHAPS
        && earlier.isPresent()
        && earlier
            .get()
            .value("data")
            .propertyStream()
            .allMatch(cell -> Content.same(cell.getValue(), record.data().path(cell.getKey())))) {
      return Counts.REPEAT;
    }
    if (print != null) {
      fingerprints.heldAsConflict(print);
    }
    keepBeside(
        made,
        record.role() == SourceRecord.Role.NEW_PART ? "\n" + commit.recorded() : "",
        Reason.CONFLICT,
        difference.get());
    return Counts.CONFLICT;
  }

  /** Format 1 kept none. So a message of that time looks different when it simply comes again. */
  private boolean hasFingerprint(ActionId actionId) {
    return continuity.since() != 0
        && ledger
            .find(actionId)
            .filter(found -> found.event().recordedAt().toEpochMilli() >= continuity.since())
            .isPresent();
  }

  /** Why a record with a new id may not be a new part. */
  private @Nullable String doubt(
      SourceBatch.Entry entry, SourceBatch.Before before, boolean respelled, boolean hasEarlier) {
    String earlier = entry.completes();
    if (respelled) {
      return "An earlier record was the same, but for how a date, a time or a number is written."
          + " This file may be a copy that a spreadsheet has saved.";
    }
    if (hasEarlier && earlier != null && !isUncounted(earlier)) {
      return "This record was read before while it was cut off or unreadable, as %s, and that was sent, cancelled or entered by hand. If that entry is wrong, remove it from the store first."
          .formatted(earlier);
    }
    if (before == SourceBatch.Before.PERHAPS) {
      return "The earlier release had read this far in a file of this name, and the file has"
          + " changed since. It may have recorded this row under another id.";
    }
    if (before == SourceBatch.Before.IN_ROWS && continuity.hadOtherIds(idSettings)) {
      return "Its file is read again with other settings. Its rows may have been sent before, one"
          + " by one or in other groups.";
    }
    return continuity.restored() && continuity.hadOtherIds(idSettings)
        ? "The ledger was restored, and the settings that make ids have changed since its backup."
            + " This record may have been sent under another id."
        : null;
  }

  /** Whether an event was never sent, and nobody has closed it or is about to book it. */
  private boolean isUncounted(String id) {
    List<Delivery> deliveries = ledger.deliveries(events.actionId(id));
    return !deliveries.isEmpty()
        && deliveries.stream()
            .map(Delivery::history)
            .allMatch(
                history ->
                    history.heldBack() && history.retry() == null && !history.status().settled());
  }

  /**
   * Keeps a record whose id is taken. Its action id also hashes its content, so it is kept only
   * once.
   */
  private void keepBeside(SourceEvents.Made made, String occurrence, Reason reason, String detail) {
    Fields beside = beside(made, occurrence);
    ActionId actionId = beside.event().actionId();
    if (!ledger.knows(actionId)
        && inBatch.putIfAbsent(actionId, Map.entry(made.fields(), 0L)) == null) {
      commit.addBeside(made, beside, reason, detail);
    }
  }

  private Fields beside(SourceEvents.Made made, String occurrence) {
    Event event = made.fields().event();
    String hash = HexFormat.of().formatHex(Content.hash(made.fields().content()));
    ActionId actionId = events.actionId(made.fields().id() + "\n" + hash + occurrence);
    return new Event(event.site(), actionId, event.recordedAt(), event.json(), event.arrival())
        .fields();
  }
}

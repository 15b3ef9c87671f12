package linetally.agent.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.source.record.NormalizedValues;
import linetally.agent.source.record.SourceRecord;

/**
 * The fingerprints of one batch: which records the ledger has read before, where, and how often. It
 * works on a copy, and collects the changes.
 */
final class BatchFingerprints {
  /** Files that grow side by side can hold the same rows. */
  private static final int ORIGINS = 3;

  /** Sets the spelling of a whole record apart from that of an id. */
  private static final String WHOLE = "record\n";

  /**
   * What a record's fingerprint says.
   *
   * @param occurrence how many times it has now stood in this file or message
   * @param known whether so many of it were read before, anywhere
   * @param held whether it was held as a conflict then
   */
  record Sighting(int occurrence, boolean known, boolean held) {
    static final Sighting FIRST = new Sighting(1, false, false);
  }

  private final SourceLedger ledger;
  private final String source;
  private final Map<HashCode, String> notes;
  final Map<HashCode, SourceChange.Note> changed = new HashMap<>();

  BatchFingerprints(SourceLedger ledger, String source, List<SourceRecord> items) {
    this.ledger = ledger;
    this.source = source;
    Set<HashCode> wanted = new HashSet<>();
    items.stream()
        .map(SourceRecord::fingerprint)
        .filter(Objects::nonNull)
        .forEach(print -> wanted.add(key(print.values())));
    notes = new HashMap<>(wanted.isEmpty() ? Map.of() : ledger.fingerprints(wanted));
    wanted.clear();
    for (SourceRecord record : items) {
      Fingerprint print = record.fingerprint();
      if (print != null && print.id() != null && !isKnown(record)) {
        wanted.add(key(print.id().exact()));
        print.id().shortened().forEach(shorter -> wanted.add(key(shorter)));
      }
      if (print != null && print.record() != null && !isKnown(record)) {
        wanted.add(key(WHOLE + print.record().shortest()));
      }
    }
    notes.putAll(wanted.isEmpty() ? Map.of() : ledger.fingerprints(wanted));
  }

  private HashCode key(String text) {
    return key(source, text);
  }

  private static HashCode key(String source, String text) {
    return Hashing.murmur3_128().hashString(source + "\n" + text, UTF_8);
  }

  static HashCode ofIdentity(String source, String identity) {
    return key(source, "identity\n" + identity);
  }

  void note(Set<String> identities) {
    if (!identities.isEmpty()) {
      Set<HashCode> keys =
          identities.stream().map(one -> ofIdentity(source, one)).collect(Collectors.toSet());
      Sets.difference(keys, ledger.fingerprints(keys).keySet()).forEach(key -> put(key, "i"));
    }
  }

  private static String name(long origin) {
    return Long.toUnsignedString(origin, Character.MAX_RADIX);
  }

  private void put(HashCode key, String note) {
    boolean isFirst = notes.put(key, note) == null;
    changed.merge(
        key,
        new SourceChange.Note(note, isFirst),
        (earlier, later) -> new SourceChange.Note(note, earlier.isFirst()));
  }

  boolean isKnown(SourceRecord record) {
    return record.fingerprint() != null && notes.containsKey(key(record.fingerprint().values()));
  }

  /** A later copy of a record no longer shows that it is of the second of the two hours. */
  boolean isKnownFromSecondHour(Fingerprint print) {
    return !ledger.fingerprints(Set.of(key(print.values() + Fingerprint.SECOND_HOUR))).isEmpty();
  }

  /** Whether a record of that second hour has an equal one of the first in its own file. */
  boolean firstHourStoodIn(Fingerprint print, long origin) {
    HashCode first = key(print.values().replace(Fingerprint.SECOND_HOUR, ""));
    String note =
        notes.getOrDefault(first, ledger.fingerprints(Set.of(first)).getOrDefault(first, ""));
    return note.contains(" " + name(origin) + ":");
  }

  boolean stoodIn(SourceRecord record, long origin) {
    return record.fingerprint() != null
        && notes
            .getOrDefault(key(record.fingerprint().values()), "")
            .contains(" " + name(origin) + ":");
  }

  /**
   * Counts a record. Its note is r or c, for recorded or conflict; the most times that it has stood
   * in one place; and for the latest places, ORIGIN:TIMES.
   */
  Sighting see(Fingerprint print, long origin) {
    HashCode key = key(print.values());
    List<String> words =
        new ArrayList<>(Splitter.on(' ').splitToList(notes.getOrDefault(key, "r 0")));
    String place = name(origin) + ":";
    int occurrence =
        1
            + words.stream()
                .filter(word -> word.startsWith(place))
                .mapToInt(word -> Integer.parseInt(word.substring(place.length())))
                .sum();
    int most = Integer.parseInt(words.get(1));
    words.removeIf(word -> word.startsWith(place));
    words.set(1, Integer.toString(Math.max(most, occurrence)));
    words.add(2, place + occurrence);
    put(key, String.join(" ", words.subList(0, Math.min(words.size(), 2 + ORIGINS))));
    return new Sighting(occurrence, occurrence <= most, words.get(0).equals("c"));
  }

  void heldAsConflict(Fingerprint print) {
    HashCode key = key(print.values());
    put(key, "c" + requireNonNull(notes.get(key)).substring(1));
  }

  /**
   * Notes how a new record is spelled, and returns whether it differs from a known one only in what
   * a spreadsheet does. Its id shows that or, once ids are made in another way, its values.
   */
  boolean respells(Fingerprint print, long origin, String idSettings) {
    NormalizedValues id = print.id();
    NormalizedValues record = print.record();
    boolean alike = false;
    if (id != null) {
      alike =
          resembles(id.exact(), "ems", id, name(origin))
              || id.shortened().stream()
                  .anyMatch(shorter -> resembles(shorter, "m", id, name(origin)));
      // The record's time is in the id in one spelling already.
      if (id.wholeMinutes() || !id.form().isEmpty()) {
        noteOnce(id.exact(), id.wholeMinutes() ? "m" : "e", id, name(origin));
      }
      id.shortened().forEach(shorter -> noteOnce(shorter, "s", id, name(origin)));
    }
    if (record != null) {
      alike |= resembles(WHOLE + record.shortest(), "s", record, idSettings);
      noteOnce(WHOLE + record.shortest(), "s", record, idSettings);
    }
    return alike;
  }

  /**
   * A note is e, m or s, for an exact spelling, one in whole minutes, or what is left of a longer
   * one; where it comes from; and the form and order of its dates.
   */
  private void noteOnce(String text, String kind, NormalizedValues spelling, String from) {
    if (!notes.containsKey(key(text))) {
      put(key(text), String.join(" ", kind, from, spelling.form(), spelling.order()));
    }
  }

  private boolean resembles(String text, String kinds, NormalizedValues spelling, String from) {
    List<String> words = Splitter.on(' ').splitToList(notes.getOrDefault(key(text), "-"));
    // In one form, 1 February and 2 January are simply two days.
    return kinds.contains(words.get(0))
        && !words.get(1).equals(from)
        && (!words.get(2).equals(spelling.form()) || words.get(3).equals(spelling.order()));
  }
}

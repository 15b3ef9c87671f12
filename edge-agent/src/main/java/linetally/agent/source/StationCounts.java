package linetally.agent.source;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import linetally.agent.event.Json;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.SourceState;

/**
 * By how much a station's own count has risen in each second. A mark for each five minutes has the
 * rises, as a JSON list.
 */
public final class StationCounts {
  private static final String MARK = "/count/";

  /** Has the witness that gave the latest rise. */
  private static final String WITNESS = "/count-by";

  private static final long SLOT = 300;
  private static final long KEPT = Duration.ofDays(100).toSeconds();

  /** A hole of one series can reach back past the rises of others. */
  private static final long REACHES_BACK = Duration.ofDays(2).toSeconds();

  static final long UNKNOWN = -1;

  /**
   * One rise. Its JSON is its stored form.
   *
   * @param second when it was seen, counted from the start of its mark's five minutes
   * @param span for how many seconds before that the count was not watched
   */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"second", "count", "span"})
  record Rise(
      @JsonProperty("second") long second,
      @JsonProperty("count") long count,
      @JsonProperty("span") long span) {}

  private final SourceLedger ledger;
  private final Map<String, List<Rise>> changed = new HashMap<>();

  StationCounts(SourceLedger ledger) {
    this.ledger = ledger;
  }

  private static String name(long second) {
    return MARK + Strings.padStart(Long.toString(Math.max(0, second) / SLOT), 9, '0');
  }

  private static List<Rise> read(String mark) {
    return Lists.newArrayList(Json.read(mark, Rise[].class));
  }

  /** Notes a rise at some time from one time to another, in epoch milliseconds. */
  void add(long from, long to, long count) {
    long second = Math.max(0, to / 1_000);
    List<Rise> rises =
        changed.computeIfAbsent(name(second), name -> read(ledger.mark(name).orElse("[]")));
    long span = Math.max(0, second - from / 1_000);
    long sum = count;
    for (Iterator<Rise> each = rises.iterator(); each.hasNext() && span == 0 && count > 0; ) {
      Rise same = each.next();
      if (same.second() == second % SLOT && same.span() == 0 && same.count() > 0) {
        sum += same.count();
        each.remove();
      }
    }
    rises.add(new Rise(second % SLOT, sum, span));
  }

  /** Notes that nothing shows how many were made from one time to another. */
  void unknown(long from, long to) {
    add(from, to, UNKNOWN);
  }

  /** The marks that hold what was added, without those that have grown too old. */
  Map<String, String> marks(long now) {
    Map<String, String> marks = new HashMap<>(Maps.transformValues(changed, Json::write));
    if (changed.values().stream().anyMatch(rises -> rises.size() == 1)) {
      String oldest = name(now / 1_000 - KEPT);
      ledger.marksAfter(MARK).stream()
          .map(Map.Entry::getKey)
          .filter(name -> name.startsWith(MARK) && name.compareTo(oldest) < 0)
          .forEach(name -> marks.put(name, ""));
    }
    return marks;
  }

  /** The marks for a start with this witness. A new one knows nothing of the time before it. */
  Map<String, String> atStart(Declarations.Witness witness, SourceState state, long now) {
    if (ledger.mark(WITNESS).orElse("NONE").equals(witness.name())) {
      return Map.of();
    }
    if (state.continuity().since() != 0 || state.recorded() > 0) {
      unknown(0, now);
    }
    Map<String, String> marks = new HashMap<>(Maps.transformValues(changed, Json::write));
    marks.put(WITNESS, witness.name());
    return marks;
  }

  /**
   * The count of a span, in epoch milliseconds. It is empty if some parts may be on either side.
   */
  Optional<Long> between(long from, long to, long now) {
    long first = from / 1_000;
    long end = (to + 999) / 1_000;
    long sum = 0;
    String after = name(first - SLOT);
    for (List<Map.Entry<String, String>> page = ledger.marksAfter(after);
        !page.isEmpty();
        page = ledger.marksAfter(after)) {
      for (Map.Entry<String, String> mark : page) {
        after = mark.getKey();
        if (!after.startsWith(MARK)) {
          return kept(sum, first, now);
        }
        long start = Long.parseLong(after.substring(MARK.length())) * SLOT;
        for (Rise rise : read(mark.getValue())) {
          long seen = start + rise.second();
          boolean touches = seen >= first && seen - rise.span() < end;
          if (touches && (rise.count() == UNKNOWN || seen - rise.span() < first || seen >= end)) {
            return Optional.empty();
          }
          sum += touches ? rise.count() : 0;
        }
        if (start >= end + REACHES_BACK) {
          return kept(sum, first, now);
        }
      }
    }
    return kept(sum, first, now);
  }

  private static Optional<Long> kept(long sum, long first, long now) {
    return first >= now / 1_000 - KEPT ? Optional.of(sum) : Optional.empty();
  }
}

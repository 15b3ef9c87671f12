package linetally.agent.adapter.folder;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import linetally.agent.event.Json;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.file.Position;
import linetally.agent.source.file.Row;
import linetally.agent.source.record.Layout;
import org.jspecify.annotations.Nullable;

/**
 * Joins rows by the source's {@code group}, across nests and files. The groups that may still gain
 * a row are in the ledger, committed with the marks of their files.
 */
final class OpenGroups {
  /** More parts than this are not tested in turn. */
  private static final int MAX_OPEN = 128;

  private static final String MARK = "/group/";
  private static final int MARK_LENGTH = 10_000;

  private final Layout layout;
  private final Map<String, Group> open = new LinkedHashMap<>();
  private long numbers;
  private long places;
  private long closings;

  /** The group of the last row, and the reading that had it. */
  private @Nullable Group last;

  private long lastOrigin;

  /** The last row whose cells cannot be told apart, and its place. */
  private @Nullable Row unreadable;

  private long unreadableAt;

  OpenGroups(Layout layout) {
    this.layout = layout;
  }

  static OpenGroups load(Layout layout, SourceContext context) {
    OpenGroups groups = new OpenGroups(layout);
    Map<String, List<String>> stored = new TreeMap<>();
    context.eachMark(
        MARK,
        name -> "",
        (name, piece) ->
            stored
                .computeIfAbsent(Globs.folderOf(name), same -> new ArrayList<>())
                .add(piece.substring(1, piece.length() - 1)));
    for (List<String> pieces : stored.values()) {
      Group group = Json.read(String.join("", pieces), Group.class);
      group.marks = pieces.size();
      group.addedAt = context.clocks().monotonic();
      // This ledger may be an old copy, and the group recorded since.
      group.first =
          group.first.arrival().isFound() ? group.first : group.first.arrived(context.atStart());
      groups.open.put(group.key, group);
      groups.numbers = group.number + 1;
    }
    return groups;
  }

  /** The groups of some rows that no other row will join. */
  static List<Group> of(Layout layout, List<Row> rows) {
    OpenGroups groups = new OpenGroups(layout);
    rows.forEach(row -> groups.add(row, "", Group.Origin.given("", 0, Position.START), 0));
    return groups.close(all -> true);
  }

  static List<Row> joined(Layout layout, List<Row> rows) {
    return of(layout, rows).stream().map(Group::joined).toList();
  }

  /** Differs after any change. */
  long version() {
    return places + closings;
  }

  List<Group> all() {
    return List.copyOf(open.values());
  }

  boolean has(String key) {
    return open.containsKey(key);
  }

  /** Whether the row's group has a row of that reading already. */
  boolean goesOn(String key, long origin) {
    Group group = open.get(key);
    return group != null && group.passed.containsKey(origin);
  }

  /**
   * Takes a file's next row, and returns its group.
   *
   * @param doubt why it may be cut off, or nothing
   * @param now by the monotonic clock
   */
  Group add(Row row, String doubt, Group.Origin origin, long now) {
    Group above =
        lastOrigin == origin.id() && last != null && open.containsValue(last) ? last : null;
    places++;
    lastOrigin = origin.id();
    String key = row.values() == null ? "" : layout.groupKey(row.values());
    boolean cutInKey =
        above != null
            && !(doubt + row.fault()).isEmpty()
            && above.key.startsWith(key)
            && !above.key.equals(key);
    if (row.values() == null || cutInKey) {
      // It may be of the part above or below it, or of any that is tested in turn with those.
      Row spoiled = row.spoiled(row.fault().isEmpty() ? doubt : row.fault());
      unreadable = spoiled;
      unreadableAt = places;
      open.values().stream()
          .filter(
              group ->
                  group.equals(above) || (group.inTurn && group.passed.containsKey(origin.id())))
          .forEach(group -> group.add(spoiled, origin.id()));
      if (above != null) {
        return above;
      }
    }
    // A marker or a total stands alone, unless it has the key of a part.
    key = row.values() == null || (!row.fault().isEmpty() && !has(key)) ? "\n" + numbers : key;
    Group group = open.computeIfAbsent(key, own -> new Group(numbers++, own, origin));
    last = group;
    boolean startsFile = above == null && !group.passed.containsKey(origin.id());
    if (group.repeats(row, origin.id())) {
      if (startsFile && group.inALog) {
        group.hold("Another file starts with one of its rows. That is a copy, or a further step.");
      }
      return group;
    }
    if (group.rows.isEmpty()) {
      group.firstRow = places;
      group.inALog = origin.growing() || above != null;
    } else if (group.passed.getOrDefault(origin.id(), 0) < group.rows.size() && !group.inALog) {
      group.hold("Its rows are from two files, and the first had only this part." + Group.TWICE);
    } else if (above != null && !above.equals(group)) {
      group.inTurn = true;
      above.inTurn = true;
      group.pauses.put(group.lastRow, places);
    }
    if (unreadable != null
        && above != null
        && !above.equals(group)
        && (group.rows.isEmpty() ? unreadableAt == places - 1 : unreadableAt > group.lastRow)
        && !group.rows.contains(unreadable)) {
      group.add(unreadable, origin.id());
    }
    if (!doubt.isEmpty()) {
      group.hold(doubt);
      group.cut = true;
    }
    group.add(row, origin.id());
    group.lastRow = places;
    group.lastFile = origin.file();
    group.addedAt = now;
    return group;
  }

  /**
   * Closes the oldest groups beyond the bounds. One that a station is writing elsewhere goes last.
   */
  List<Group> closeSurplus() {
    List<Group> closed = new ArrayList<>();
    List<Group> order =
        open.values().stream()
            .filter(group -> !group.equals(last))
            .sorted(
                Comparator.comparing(
                    group -> group.first.growing() && !group.passed.containsKey(lastOrigin)))
            .toList();
    long heap = order.stream().mapToLong(group -> Math.min(group.heap, Group.MAX_HEAP)).sum();
    for (Group group : order) {
      if (open.size() - closed.size() <= MAX_OPEN && heap <= Group.MAX_HEAP / 2) {
        break;
      }
      if (group.inTurn && places - group.lastRow < MAX_OPEN) {
        group.hold(
            "The parts that are tested in turn have too many rows, so this one may not be whole.");
      }
      heap -= Math.min(group.heap, Group.MAX_HEAP);
      closed.add(group);
    }
    return close(closed::contains);
  }

  void holdThoseOf(String file, String why) {
    open.values().stream()
        .filter(
            group ->
                group.lastFile.equals(file)
                    && (group.inTurn || group.equals(last) || open.size() == 1))
        .forEach(group -> group.hold(why));
    closings++;
  }

  List<Group> close(Predicate<Group> isDone) {
    List<Group> closed = open.values().stream().filter(isDone).toList();
    for (Group part : closed) {
      for (Group other : open.values()) {
        holdIfAround(part, other);
        holdIfAround(other, part);
      }
    }
    closed.forEach(group -> open.remove(group.key));
    closings += closed.size();
    return closed;
  }

  private static void holdIfAround(Group outer, Group inner) {
    if (outer.encloses(inner) && !inner.key.startsWith("\n")) {
      outer.hold("A whole other part stands between its rows." + Group.TWICE);
    }
  }

  /** Has the batch keep the open groups that have changed. */
  void store(SourceBatch batch) {
    for (Group group : open.values()) {
      if (group.changed) {
        int piece = 0;
        forget(group, batch);
        // The brackets keep a piece's spaces.
        for (String text : Splitter.fixedLength(MARK_LENGTH).split(Json.write(group))) {
          batch.mark(markOf(group, piece++), "[" + text + "]");
        }
        group.marks = piece;
        group.changed = false;
      }
    }
  }

  static void forget(Group group, SourceBatch batch) {
    for (int piece = 0; piece < group.marks; piece++) {
      batch.mark(markOf(group, piece), "");
    }
  }

  private static String markOf(Group group, int piece) {
    return MARK + "%016x/%04x".formatted(group.number, piece);
  }
}

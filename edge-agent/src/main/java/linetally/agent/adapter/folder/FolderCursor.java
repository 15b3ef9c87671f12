package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import linetally.agent.source.SourceContext;

/**
 * What a folder source has learned of its folder and its station. Its JSON is its stored form.
 *
 * @param shortestLife how soon after its last change a file was removed, if any was lately
 */
record FolderCursor(
    @JsonProperty("identity") String identity,
    @JsonProperty("habits") Map<String, Long> habits,
    @JsonProperty("shortestLife") long shortestLife) {
  static final FolderCursor NONE = new FolderCursor("", Map.of(), 0);

  /** Something that was seen. The cursor keeps when that was last. */
  enum Habit {
    HAS_FILES("has-files"),
    /** Its files grow. */
    APPENDS("appends"),
    /** The writer has rested in the middle of a row. */
    CUTS_ROWS("cuts-rows"),
    /** It has rested after a whole row with no line end. */
    ENDS_LATE("ends-late"),
    /** It has done so again, which is no accident. */
    ALWAYS_ENDS_LATE("always-ends-late"),
    /** Its last file ended in NULs. */
    PADS("pads"),
    /** Its last file had one part. */
    FILE_FOR_EACH_PART("file-for-each-part"),
    /** It writes a file again under its name. */
    OVERWRITES("overwrites"),
    /** Something takes its files away. */
    LOSES_FILES("loses-files"),
    /** The folder has been empty, and was the right one all the same. */
    GETS_EMPTY("gets-empty");

    private final String stored;

    Habit(String stored) {
      this.stored = stored;
    }
  }

  static FolderCursor of(SourceContext context) {
    return context.cursor(FolderCursor.class).orElse(NONE);
  }

  boolean has(Habit habit) {
    return habits.containsKey(habit.stored);
  }

  /** Whether it was seen in the week before a time. */
  boolean hadLately(Habit habit, long time) {
    return has(habit)
        && habits.getOrDefault(habit.stored, 0L) > time - Duration.ofDays(7).toMillis();
  }

  FolderCursor with(Habit habit, long now) {
    Map<String, Long> more = new TreeMap<>(habits);
    more.put(habit.stored, now);
    return new FolderCursor(identity, more, shortestLife);
  }

  /** For a habit that the next file can end. */
  FolderCursor having(Habit habit, boolean seen, long now) {
    Map<String, Long> next = new TreeMap<>(habits);
    next.compute(habit.stored, (name, last) -> seen ? requireNonNullElse(last, now) : null);
    return new FolderCursor(identity, next, shortestLife);
  }

  FolderCursor withLife(long life, long now) {
    return hadLately(Habit.LOSES_FILES, now) && shortestLife < life
        ? this
        : new FolderCursor(identity, habits, life).with(Habit.LOSES_FILES, now);
  }

  /** Whether a file can have come and gone between two times. */
  boolean mayLoseAFile(long from, long to) {
    return hadLately(Habit.LOSES_FILES, from) && Math.abs(to - from) >= shortestLife;
  }
}

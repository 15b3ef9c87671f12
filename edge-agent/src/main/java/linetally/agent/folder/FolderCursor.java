package linetally.agent.folder;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import linetally.agent.intake.Inlet;

/** What a folder source has learned of its folder and its station. Its JSON is its stored form. */
record FolderCursor(
    @JsonProperty("identity") String identity, @JsonProperty("habits") Map<String, Long> habits) {
  static final FolderCursor NONE = new FolderCursor("", Map.of());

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
    /** Something takes files away soon after they are written. */
    LOSES_NEW_FILES("loses-new-files"),
    /** The folder has been empty, and was the right one all the same. */
    GETS_EMPTY("gets-empty");

    private final String stored;

    Habit(String stored) {
      this.stored = stored;
    }
  }

  static FolderCursor of(Inlet inlet) {
    return inlet.cursor(FolderCursor.class).orElse(NONE);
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
    return new FolderCursor(identity, more);
  }
}

package linetally.agent.adapter.folder;

import org.jspecify.annotations.Nullable;

/** What a folder source keeps in memory of each file, so that a poll reads only a few. */
final class WatchedFile {
  /** What is still to do. */
  enum State {
    /** It has bytes that were not read. */
    UNREAD,
    /** It has something that can be taken only once the writer has rested. */
    WAITING,
    /** It is read. It is looked at once more, for a change that a coarse file time has hidden. */
    FRESH,
    DONE
  }

  Folder.File file;
  State state = State.UNREAD;

  /** When it was first seen as it is, by the wall clock and by the monotonic one. */
  long seenAt;

  long steadySince;

  /** Whether a later poll has seen it as it is, and whether that was so before its last change. */
  boolean rested;

  boolean restedBefore;

  /** What it holds unread was made after this time. */
  long unreadSince;

  /** The look after which its records were written, as far as they are not recorded yet. */
  long writtenAfter;

  /** Since when its folder has rested, until the first poll after that has looked at it. */
  long unwatchedSince = Long.MAX_VALUE;

  /** Since when it cannot be read as a whole, by the monotonic clock. */
  @Nullable Long faultySince;

  /** When it is looked at again, by the monotonic clock. */
  long dueAt;

  /** When all that was read of it is compared again, by the monotonic clock. */
  long comparedAgainAt = Long.MIN_VALUE;

  /** The look after which it has changed, if only its ends were compared since; or 0. */
  long uncomparedSince;

  /** Whether that has shown a change. */
  boolean middleChanged;

  /** Why its last read failed. */
  @Nullable String failure;

  WatchedFile(Folder.File file, long seenAt, long now, long lastLook) {
    this.file = file;
    this.seenAt = seenAt;
    this.steadySince = now;
    this.unreadSince = lastLook;
    this.writtenAfter = lastLook;
  }

  boolean isBehind() {
    return state == State.UNREAD || state == State.WAITING;
  }

  void changedTo(Folder.File other, long wall, long now, long lastLook) {
    // A rename or new rights change nothing in it.
    if (other.size() != file.size() || other.modified() != file.modified()) {
      seenAt = wall;
    }
    unreadSince = isBehind() ? unreadSince : lastLook;
    writtenAfter = isBehind() ? writtenAfter : lastLook;
    file = other;
    state = State.UNREAD;
    steadySince = now;
    restedBefore = rested;
    rested = false;
  }
}

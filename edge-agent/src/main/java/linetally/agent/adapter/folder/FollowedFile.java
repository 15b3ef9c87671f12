package linetally.agent.adapter.folder;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.BiConsumer;
import linetally.agent.source.file.OpenFile;
import org.jspecify.annotations.Nullable;

/**
 * One file that a source follows: how it was last listed, and what is still to do. The rest is in
 * its {@link FileMark}, which stays in the ledger until a poll needs it.
 *
 * <p>A <i>look</i> is a time by the wall clock at which the folder was listed. {@code now} and what
 * is due are by the monotonic clock.
 */
final class FollowedFile {
  /** Files that failed go last, and the others oldest first. */
  static final Comparator<FollowedFile> READ_ORDER =
      Comparator.comparing((FollowedFile one) -> one.failure != null)
          .thenComparingLong(one -> one.listed.modified())
          .thenComparing(FollowedFile::name);

  /** For so many bytes that are compared in full, the next such comparison waits a millisecond. */
  private static final long COMPARED = 4_000;

  private enum State {
    /** It has bytes that were not read. */
    UNREAD,
    /** It has something that can be taken only once the writer has rested. */
    WAITING,
    /** It is read. It is looked at once more, for a change that a coarse file time has hidden. */
    FRESH,
    DONE
  }

  private Folder.File listed;
  private State state = State.UNREAD;
  private long dueAt;
  private @Nullable String failure;

  /** When it was first seen as it is, by the wall clock and by the monotonic one. */
  private long seenAt;

  private long steadySince;

  /** Whether a later poll has seen it as it is, and whether that was so before its last change. */
  private boolean rested;

  private boolean restedBefore;

  /** What it holds unread was made after this look. */
  private long unreadSince;

  /** The look after which its records were written, as far as they are not recorded yet. */
  private long writtenAfter;

  /** Since when its folder has rested, until the first poll after that has looked at it. */
  private long unwatchedSince = Long.MAX_VALUE;

  /** Since when it cannot be read as a whole. */
  private @Nullable Long faultySince;

  /** When all that was read of it is compared again. */
  private long comparedAgainAt = Long.MIN_VALUE;

  /** The look after which it has changed, if only its ends were compared since; or 0. */
  private long uncomparedSince;

  private boolean middleChanged;

  /** Whether a read has found another file under its name. */
  private boolean replaced;

  FollowedFile(Folder.File listed, long seenAt, long now, long lastLook) {
    this.listed = listed;
    this.seenAt = seenAt;
    this.steadySince = now;
    this.unreadSince = lastLook;
    this.writtenAfter = lastLook;
  }

  /** One that the ledger knows, after a start or when its folder is watched again. */
  static FollowedFile of(
      String name,
      FileMark mark,
      String settings,
      long settle,
      long restedSince,
      long now,
      long lastLook) {
    FollowedFile file = new FollowedFile(mark.listedAs(name), mark.seenAt, now, lastLook);
    file.unwatchedSince = Math.max(restedSince, mark.seenAt);
    if (!mark.waits() && !mark.isToBeReadAgain(settings) && !mark.hasGrownSinceItsCase()) {
      file.state = lastLook - mark.seenAt < settle ? State.FRESH : State.DONE;
      file.dueAt = now;
    }
    return file;
  }

  /** The file that has taken its name. */
  FollowedFile successor(Folder.File other, long wall, long now, long lastSeen) {
    FollowedFile next = new FollowedFile(other, wall, now, lastSeen);
    next.faultySince = faultySince;
    return next;
  }

  Folder.File listed() {
    return listed;
  }

  String name() {
    return listed.name();
  }

  long seenAt() {
    return seenAt;
  }

  long steadySince() {
    return steadySince;
  }

  long unreadSince() {
    return unreadSince;
  }

  long writtenAfter() {
    return writtenAfter;
  }

  boolean hasRested() {
    return rested;
  }

  boolean hadRestedBefore() {
    return restedBefore;
  }

  boolean isReplaced() {
    return replaced;
  }

  boolean hasChangedMiddle() {
    return middleChanged;
  }

  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  boolean isDone() {
    return state == State.DONE;
  }

  boolean isBehind() {
    return state == State.UNREAD || state == State.WAITING;
  }

  boolean isDue(long now) {
    return state == State.UNREAD || (state != State.DONE && now >= dueAt);
  }

  /** The last look at which it cannot have had more than was read. */
  long lastSeen(long lastLook) {
    return state == State.UNREAD ? unreadSince : Math.min(lastLook, unwatchedSince);
  }

  /** Up to when it has given all its rows. Behind a line with no end, its writer may have more. */
  long wholeUntil(long now) {
    return !isBehind() || faultySince != null
        ? now
        : state == State.WAITING ? steadySince : Long.MIN_VALUE;
  }

  /** Tells of each look after which something in it is not checked, and what that waits for. */
  void waits(BiConsumer<Long, String> wait) {
    if (uncomparedSince != 0) {
      wait.accept(uncomparedSince, "its turn to compare " + name());
    }
    if (isBehind()) {
      wait.accept(
          unreadSince,
          (state == State.WAITING ? "the writer to finish " : "the rest of ") + name());
    }
  }

  /**
   * Returns whether a listing has it as it was.
   *
   * @param restedAt a poll shows a rest if it has been steady since then
   */
  boolean isAsBefore(Folder.@Nullable File other, long restedAt) {
    boolean same = listed.equals(other) && !replaced;
    rested |= same && steadySince <= restedAt;
    replaced = false;
    return same;
  }

  /** A look has dealt with all that happened to it unwatched. */
  void lookedAt(long look) {
    unwatchedSince = Long.MAX_VALUE;
    // A time that is still to come is from before the clock was set back.
    unreadSince = unreadSince > look ? 0 : unreadSince;
  }

  void changedTo(Folder.File other, long wall, long now, long lastLook) {
    // A rename or new rights change nothing in it.
    if (other.size() != listed.size() || other.modified() != listed.modified()) {
      seenAt = wall;
    }
    unreadSince = isBehind() ? unreadSince : lastLook;
    writtenAfter = isBehind() ? writtenAfter : lastLook;
    listed = other;
    state = State.UNREAD;
    steadySince = now;
    restedBefore = rested;
    rested = false;
  }

  /**
   * Whether the bytes are still those that were read. If not, the next look settles what has
   * happened. Its ends show that. A large file's middle is compared only now and then.
   */
  boolean goesOnIn(OpenFile file, FileMark mark, boolean settled, long now, long lastLook)
      throws IOException {
    failure = null;
    replaced = !mark.goesOnIn(file);
    if (!replaced && mark.summed > 2 * OpenFile.SAMPLE) {
      if (settled || now >= comparedAgainAt) {
        comparedAgainAt = now + mark.summed / COMPARED;
        middleChanged = file.sum(0, mark.summed) != mark.sum;
        replaced = middleChanged;
        uncomparedSince = 0;
      } else if (uncomparedSince == 0) {
        uncomparedSince = lastLook;
      }
    }
    if (replaced) {
      changedTo(listed, seenAt, now, lastLook);
    }
    return !replaced;
  }

  /** All rows that it had at a look have been taken. */
  void tookRows(long lastLook) {
    unreadSince = Math.max(unreadSince, lastLook);
    writtenAfter = lastLook;
  }

  /** Notes that it cannot be read as a whole, and returns for how long that has been so. */
  long unreadableFor(long now) {
    faultySince = requireNonNullElse(faultySince, now);
    return now - faultySince;
  }

  void readable() {
    faultySince = null;
  }

  /** A read has ended with this mark. */
  void read(FileMark mark, boolean settled, long settle, long now) {
    state =
        !mark.complete && faultySince == null
            ? State.UNREAD
            : mark.waits() ? State.WAITING : settled ? State.DONE : State.FRESH;
    dueAt =
        (faultySince != null && !mark.complete ? faultySince : settled ? now : steadySince)
            + settle;
  }

  /** A read has failed. With no cause the file is gone, which the next look deals with. */
  void failed(@Nullable String cause, long lastLook) {
    failure = cause;
    unreadSince = isBehind() ? unreadSince : lastLook;
    state = State.UNREAD;
  }
}

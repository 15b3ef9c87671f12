package linetally.agent.rules;

import org.jspecify.annotations.Nullable;

/** One thing that happened to an event. These records are the stored form of its history. */
public sealed interface Fact {
  /**
   * The event's source had a reservation about it. It is a case from the start or, for {@link
   * Reason#OVERLAP}, if the store has it before it is sent.
   */
  record Held(Reason reason, String detail, @Nullable String incident) implements Fact {
    public Held {
      detail = Outcome.shortened(detail);
    }
  }

  /**
   * An attempt was committed. Its bytes leave only afterwards.
   *
   * @param send its place among all sends of the route
   * @param destination a digest of the target's settings, which fix the bytes and where they go
   * @param anchor the action id of an entry that the store had shown before this attempt
   */
  record Started(long send, String destination, @Nullable String anchor, Permission permission)
      implements Fact {}

  /** The attempt ended, and no more of its bytes can leave this PC. */
  record Ended(Outcome outcome) implements Fact {}

  /**
   * The ledger went back, so the event may have been sent in a past that the ledger has lost.
   *
   * @param anchor an entry that the store had shown before that past
   */
  record Doubted(String destination, @Nullable String anchor) implements Fact {}

  /**
   * The store was asked.
   *
   * @param begun when the lookup began: a slow query answers from that moment
   * @param witness the latest witness that had been seen before it began
   * @param anchored whether a second lookup, begun after this one ended, saw the event's anchor
   */
  record Looked(Finding finding, long begun, @Nullable Witness witness, boolean anchored)
      implements Fact {}

  /** The entry is gone from the store, as the store's retention allows. Watching ends. */
  record Forgotten() implements Fact {}

  /**
   * A person decided a case.
   *
   * @param claimed whether the name was only typed, rather than that of a user who signed in
   * @param entryId the entry that a confirmation rests on, if the person gave it
   * @param evidence the token of what the person saw
   */
  record Decided(
      Decision decision,
      String by,
      boolean claimed,
      Way way,
      String note,
      @Nullable String entryId,
      String evidence)
      implements Fact {
    /** How a decision came. */
    public enum Way {
      COMMAND,
      API,
      FILE,
      CONSOLE
    }
  }

  /**
   * The rules changed the event's standing. Starting and ending an attempt need no such note.
   *
   * @param incident for a case, the id of the incident that it comes from
   */
  record Moved(Standing to, @Nullable String incident) implements Fact {}
}

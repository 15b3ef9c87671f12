package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * Another event of the route that was first sent in this run, and has been seen in the store.
 *
 * @param sent when its first attempt began. A later attempt's entry may be that one's.
 * @param connected only in histories up to format 5. No rule reads it.
 */
public record Witness(
    String actionId, long sent, @JsonInclude(JsonInclude.Include.NON_DEFAULT) long connected) {

  /**
   * Whether an entry that has just been seen shows that a send has arrived, and so says something
   * about other sends. A part that has been put to a person may have been entered by hand. An entry
   * that differs may be another part's, and one of a lost history may be an older send's.
   */
  static boolean showsArrival(History before, History after) {
    RecordedLookup shown = after.shown();
    return before.status().reason() == null
        && !before.decidedSinceAttempt()
        && (shown == null || !shown.is(LookupResult.Kind.DIFFERENT))
        && !before.seenBeforeRetry()
        && !before.wasHeldAs(Reason.HISTORY_LOST);
  }
}

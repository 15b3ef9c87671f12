package linetally.agent.rules;

import linetally.agent.event.ActionId;
import org.jspecify.annotations.Nullable;

/**
 * What a route's sends have shown so far.
 *
 * @param count how many attempts it has made. They are numbered from 1.
 * @param lastSeen the number of the latest attempt whose event has been seen
 * @param anchor the action id that was confirmed last, by the store or a reply and not by a person
 * @param witness of the events first sent in this run that the store has shown, the one sent last
 */
public record SendLog(
    long count, long lastSeen, @Nullable String anchor, @Nullable Witness witness) {
  /** Takes in the newest entry of a delivery's history. */
  SendLog after(ActionId actionId, History before, History after) {
    HistoryEntry entry = after.entries().get(before.entries().size());
    HistoryEvent event = entry.event();
    if (event instanceof HistoryEvent.AttemptStarted start) {
      return new SendLog(start.send(), lastSeen, anchor, witness);
    }
    if (event instanceof HistoryEvent.StatusChanged change && change.to().confirmedByEvidence()) {
      return new SendLog(count, lastSeen, actionId.text(), witness);
    }
    Attempt last = after.lastEffective();
    if (before.seen() || !after.seen() || last == null) {
      return this;
    }
    RouteTime sent = after.effective().get(0).began();
    boolean newerWitness =
        sent.sameRun(entry.at())
            && after.shown() != null
            && Witness.showsArrival(before, after)
            && RepeatRule.earliestSend(after) > 0
            && (witness == null || sent.millis() > witness.sent());
    Witness latest = newerWitness ? new Witness(actionId.text(), sent.millis(), 0) : witness;
    return new SendLog(count, Math.max(lastSeen, last.start().send()), anchor, latest);
  }
}

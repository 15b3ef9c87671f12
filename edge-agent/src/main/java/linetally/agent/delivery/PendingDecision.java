package linetally.agent.delivery;

import java.util.function.Predicate;
import linetally.agent.rules.History;
import linetally.agent.rules.HistoryEvent;

/**
 * A decision on a case, before it is applied.
 *
 * @param applies whether the event's history is still the one that the person decided on
 */
public record PendingDecision(
    long position, HistoryEvent.Decided decided, Predicate<History> applies) {}

package linetally.agent.delivery;

import linetally.agent.rules.HistoryEvent;

/** A decision on the case at a position, before it is applied. */
public record PendingDecision(long position, HistoryEvent.Decided decided) {}

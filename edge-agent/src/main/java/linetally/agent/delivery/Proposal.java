package linetally.agent.delivery;

import java.util.function.Predicate;
import linetally.agent.rules.Fact;
import linetally.agent.rules.History;

/**
 * A decision on a case, before it is applied.
 *
 * @param applies whether the event's history is still the one that the person decided on
 */
public record Proposal(long position, Fact.Decided decided, Predicate<History> applies) {}

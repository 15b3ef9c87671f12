package linetally.agent.rules;

/** A line of an event's history. */
public record Note(Moment at, Fact fact) {}

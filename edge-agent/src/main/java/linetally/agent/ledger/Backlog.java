package linetally.agent.ledger;

/**
 * A span in which a source was behind its station, in epoch milliseconds. What it recorded by the
 * end may have been made at any time since the start.
 */
public record Backlog(long start, long end) {}

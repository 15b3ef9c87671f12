package linetally.agent.ledger;

import org.jspecify.annotations.Nullable;

/**
 * Something that a source knows it has missed.
 *
 * @param time when it noticed, in epoch milliseconds
 * @param from the first sequence number that was missed, or the counter's reading before
 * @param to the last, or the reading after
 */
public record Gap(long time, @Nullable Long from, @Nullable Long to, String detail) {}

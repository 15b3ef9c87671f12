package linetally.agent.source.record;

import java.util.Set;

/**
 * What a source's {@code where} has asked of one record.
 *
 * @param where a digest of that setting, which is empty if there is none
 * @param lacking the missing fields that have made it skip the record
 * @param kind a digest of the names of its fields, if it lacks one
 * @param canBeReadAgain whether the record is in a file
 */
public record Asked(
    String where, Set<String> found, Set<String> lacking, String kind, boolean canBeReadAgain) {}

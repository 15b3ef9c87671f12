package linetally.agent.source.record;

import java.util.Set;

/**
 * What a source's {@code where} has asked of one record.
 *
 * @param where a digest of that setting, which is empty if there is none
 * @param absent the fields that it has looked for in vain, if it has skipped the record
 * @param compared the missing fields that it has compared with a value, and not asked for on
 *     purpose
 * @param kind a digest of the names of its fields, if it lacks one
 * @param topic a digest of that of its message, or nothing
 * @param canBeReadAgain whether the record is in a file
 */
public record Asked(
    String where,
    Set<String> found,
    Set<String> absent,
    Set<String> compared,
    String kind,
    String topic,
    boolean canBeReadAgain) {}

/**
 * From the bytes of one result file to its records, in each of the formats. It keeps nothing
 * between two reads. Start with {@code ResultFiles}.
 */
package linetally.agent.source.file;

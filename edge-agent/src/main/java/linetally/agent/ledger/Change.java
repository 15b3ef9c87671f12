package linetally.agent.ledger;

import java.util.List;
import linetally.agent.rules.Note;
import org.jspecify.annotations.Nullable;

/**
 * What one commit does to one event.
 *
 * @param notes what is added to its history
 * @param before its listing as the ledger has it
 * @param after its listing from now on
 */
public record Change(
    long position, List<Note> notes, @Nullable Listing before, @Nullable Listing after) {}

/** Records events: checks each, finds its route, and answers once the ledger has it on disk. */
@NullMarked
package linetally.agent.intake;

import org.jspecify.annotations.NullMarked;

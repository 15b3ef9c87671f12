/** What a PLC's handshake and counter mean, whatever the protocol that reads their tags. */
@NullMarked
package linetally.agent.intake.plc;

import org.jspecify.annotations.NullMarked;

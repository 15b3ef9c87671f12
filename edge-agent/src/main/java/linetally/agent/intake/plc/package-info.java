/** What a PLC's handshake and counter mean, whatever the protocol that reads their tags. */
package linetally.agent.intake.plc;

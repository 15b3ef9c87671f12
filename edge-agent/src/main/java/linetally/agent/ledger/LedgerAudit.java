package linetally.agent.ledger;

import java.util.Map;
import java.util.function.Consumer;
import linetally.agent.operation.audit.AuditEntry;
import linetally.agent.operation.audit.AuditHead;

/** The ledger's audit trail. Nothing here changes or removes a line. */
public interface LedgerAudit {
  AuditHead head();

  void add(AuditEntry entry);

  /** Adds the entry of a start, with what has changed in the settings since the last. */
  void addStart(AuditEntry start, Map<String, String> settings);

  /** Takes over a line of another ledger, if that is the one that follows this trail's head. */
  void continueWith(String line);

  /** Gives the visitor every line, oldest first. */
  void each(Consumer<String> visitor);
}

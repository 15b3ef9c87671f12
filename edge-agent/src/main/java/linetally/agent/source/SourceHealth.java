package linetally.agent.source;

import java.util.List;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.incident.IncidentRegistry;
import linetally.agent.support.Clocks;
import org.jspecify.annotations.Nullable;

/** Whether a source can be read just now. */
public final class SourceHealth {
  /** What a source is doing. */
  public enum Condition {
    CONNECTING,
    RUNNING,
    /** Its PLC does not run its program, or is switched off in an idle time. */
    STOPPED,
    BLOCKED
  }

  private final String source;
  private final SourceLedger ledger;
  private final Clocks clocks;
  private final IncidentRegistry incidents;
  private volatile boolean polled;
  private volatile boolean switchedOff;
  private volatile boolean stationStopped;

  SourceHealth(String source, SourceLedger ledger, Clocks clocks) {
    this.source = source;
    this.ledger = ledger;
    this.clocks = clocks;
    this.incidents = IncidentRegistry.inMemory(source);
  }

  public void works() {
    polled = true;
    switchedOff = false;
    incidents.close(Incident.Kind.SOURCE_FAILS);
  }

  /** It cannot be read in a time in which nothing is made, so this is no incident. */
  public void switchedOff() {
    polled = true;
    switchedOff = true;
  }

  /** Opens the incident of a total that cannot be read or, with no cause, closes it. */
  void totalFails(@Nullable String cause) {
    if (cause == null || incidents.isOpen(Incident.Kind.SOURCE_FAILS)) {
      incidents.close(Incident.Kind.TOTAL_FAILS);
      return;
    }
    incidents.raise(
        Incident.Kind.TOTAL_FAILS,
        "Source "
            + source
            + ": its total cannot be read: "
            + cause
            + " Parts are recorded, and are checked once it can. To find the cause, run: edge-agent"
            + " check",
        clocks.wall());
  }

  boolean hasFailingTotal() {
    return incidents.isOpen(Incident.Kind.TOTAL_FAILS);
  }

  /** Whether its last poll has failed, with or without an incident. */
  public boolean cannotBeRead() {
    return switchedOff || incidents.isOpen(Incident.Kind.SOURCE_FAILS);
  }

  public void fails(String cause) {
    polled = true;
    incidents.raise(
        Incident.Kind.SOURCE_FAILS,
        "Source "
            + source
            + ": "
            + cause
            + " The agent keeps trying. To find the cause, run: edge-agent check",
        clocks.wall());
  }

  /** Opens or closes the incident of a source that neither fails nor gets any further. */
  public void standsStill(boolean stands) {
    if (!stands || incidents.isOpen(Incident.Kind.SOURCE_FAILS)) {
      incidents.close(Incident.Kind.NO_PROGRESS);
      return;
    }
    incidents.raise(
        Incident.Kind.NO_PROGRESS,
        "Source "
            + source
            + ": nothing could be read for about a minute. Check its share or its server, and"
            + " whether its connection keeps breaking.",
        clocks.wall());
  }

  /** A station that is stopped makes no parts, so this is no incident. */
  public void stationStopped(boolean stopped) {
    stationStopped = stopped;
  }

  public boolean isBlocked() {
    return incidents.isOpen(Incident.Kind.SOURCE_FAILS)
        || incidents.isOpen(Incident.Kind.NO_PROGRESS)
        || !ledger.hasRoom();
  }

  public Condition condition() {
    return isBlocked()
        ? Condition.BLOCKED
        : !polled
            ? Condition.CONNECTING
            : stationStopped || switchedOff ? Condition.STOPPED : Condition.RUNNING;
  }

  List<Incident> incidents() {
    return incidents.open();
  }
}

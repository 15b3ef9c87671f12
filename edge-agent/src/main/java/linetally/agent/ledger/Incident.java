package linetally.agent.ledger;

/**
 * A fault of a route, a source or the host. It is one incident, however many events it touches.
 *
 * @param id the route's name, the kind and a running number
 * @param since epoch milliseconds
 */
public record Incident(String id, Kind kind, String message, long since) {
  /** What is wrong. */
  public enum Kind {
    TARGET_UNREACHABLE,
    TARGET_REFUSES,
    STORE_UNREACHABLE,
    SILENT,
    LEDGER_WENT_BACK,
    RESTORED,
    COPIED,
    DECLARATION_CONTRADICTED,
    EXPORT_FAILS,
    INBOX_FAILS,
    BACKUP_FAILS,
    CERTIFICATE_EXPIRES,
    DISK_LOW,
    /** A source cannot be read just now. */
    SOURCE_FAILS,
    /** A source's sequence or counter is not where it was left. */
    LOST_TRACK,
    CONFLICTS,
    UNREADABLE,
    /** A station dates its records far from this PC's time. */
    CLOCK_WRONG,
    /** A setting that shapes a source's ids has changed. */
    IDS_CHANGED;

    /** Whether it lasts until a person resumes its route. */
    public boolean needsResume() {
      return this == LEDGER_WENT_BACK
          || this == RESTORED
          || this == COPIED
          || this == DECLARATION_CONTRADICTED;
    }
  }
}

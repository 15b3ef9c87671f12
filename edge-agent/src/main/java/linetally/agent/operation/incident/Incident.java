package linetally.agent.operation.incident;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.regex.Pattern;
import linetally.agent.support.Secrets;

/**
 * A fault of a route, a source or the host. It is one incident, however many events it touches.
 *
 * @param id the route's name, the kind and a running number
 * @param since epoch milliseconds
 */
public record Incident(String id, Kind kind, String message, long since) {
  private static final Pattern COMMAND =
      Pattern.compile("(?s)(?<=[.!?]) (?:(?!\\. ).){0,300}edge-agent [a-z].*");

  public Incident {
    message = Secrets.mask(message);
  }

  /** A message up to the sentence that names a command, for those who have a button. */
  public static String withoutCommand(String message) {
    return COMMAND.matcher(message).replaceFirst("");
  }

  /** What is wrong. */
  public enum Kind {
    @JsonProperty("TARGET_UNREACHABLE")
    TARGET_UNREACHABLE,
    @JsonProperty("TARGET_REFUSES")
    TARGET_REFUSES,
    @JsonProperty("STORE_UNREACHABLE")
    STORE_UNREACHABLE,
    @JsonProperty("SILENT")
    SILENT,
    @JsonProperty("LEDGER_WENT_BACK")
    LEDGER_WENT_BACK,
    @JsonProperty("RESTORED")
    RESTORED,
    @JsonProperty("COPIED")
    COPIED,
    /** The store has entries, perhaps of other parts, for events that were never sent. */
    @JsonProperty("IDS_IN_USE")
    IDS_IN_USE,
    @JsonProperty("DECLARATION_CONTRADICTED")
    DECLARATION_CONTRADICTED,
    /** The guard table is missing, new, or not the one that the route has booked with. */
    @JsonProperty("GUARD_CHANGED")
    GUARD_CHANGED,
    /**
     * Events may be from before this ledger, and are held until a person says if they are booked.
     */
    @JsonProperty("OLDER_THAN_LEDGER")
    OLDER_THAN_LEDGER,
    /** A route or a source has work and does not move, and no other incident says why. */
    @JsonProperty("NO_PROGRESS")
    NO_PROGRESS,
    @JsonProperty("EXPORT_FAILS")
    EXPORT_FAILS,
    @JsonProperty("INBOX_FAILS")
    INBOX_FAILS,
    @JsonProperty("BACKUP_FAILS")
    BACKUP_FAILS,
    @JsonProperty("NOTICE_FAILS")
    NOTICE_FAILS,
    @JsonProperty("CERTIFICATE_EXPIRES")
    CERTIFICATE_EXPIRES,
    @JsonProperty("DISK_LOW")
    DISK_LOW,
    /** A source cannot be read just now. */
    @JsonProperty("SOURCE_FAILS")
    SOURCE_FAILS,
    /** A source's total cannot be read just now. */
    @JsonProperty("TOTAL_FAILS")
    TOTAL_FAILS,
    /** A source's sequence or counter is not where it was left. */
    @JsonProperty("LOST_TRACK")
    LOST_TRACK,
    @JsonProperty("CONFLICTS")
    CONFLICTS,
    @JsonProperty("UNREADABLE")
    UNREADABLE,
    /** A station dates its records far from this PC's time. */
    @JsonProperty("CLOCK_WRONG")
    CLOCK_WRONG,
    /** A setting that shapes a source's ids has changed. */
    @JsonProperty("IDS_CHANGED")
    IDS_CHANGED;

    /** Whether it lasts until a person resumes its route. */
    public boolean needsResume() {
      return this == LEDGER_WENT_BACK
          || this == RESTORED
          || this == COPIED
          || this == IDS_IN_USE
          || this == GUARD_CHANGED
          || this == OLDER_THAN_LEDGER
          || this == DECLARATION_CONTRADICTED;
    }
  }
}

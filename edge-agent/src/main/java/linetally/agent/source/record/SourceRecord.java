package linetally.agent.source.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import java.time.Instant;
import linetally.agent.event.Json;
import linetally.agent.rules.Reason;
import org.jspecify.annotations.Nullable;

/**
 * A record that a source has read.
 *
 * @param id derived from the source's own data
 * @param reservation why it is not simply sent
 * @param detail that reason in words
 * @param fingerprint for a record whose id depends on the settings
 * @param number the device's running number, if the source has a {@code sequence}
 * @param asked absent if the source's {@code where} has not seen it
 */
public record SourceRecord(
    String id,
    @Nullable Instant time,
    JsonNode data,
    @Nullable Reason reservation,
    String detail,
    @Nullable Fingerprint fingerprint,
    @Nullable RunningNumber number,
    Role role,
    @Nullable Asked asked) {
  /** What the source knows of it. */
  public enum Role {
    /** It may have been read before. */
    RECORD,
    /** A PLC presents it as a new part, so a known id makes it a case. */
    NEW_PART,
    /** A device has just sent it, so a new running number makes it a new record. */
    NEW_MESSAGE,
    /** The source's {@code where} leaves it out. It is counted, and becomes no event. */
    SKIPPED,
    /** The same for one that a device has just sent. */
    SKIPPED_MESSAGE
  }

  private static final int MAX_RAW = 32 * 1024;

  /** A number that rises by one with each record of its series. */
  public record RunningNumber(String series, long value) {}

  public static SourceRecord of(String id, @Nullable Instant time, JsonNode data) {
    return new SourceRecord(id, time, data, null, "", null, null, Role.RECORD, null);
  }

  /** The same record, held because it may or may not be new, or whole. It is not skipped then. */
  public SourceRecord ambiguous(String why) {
    Role next = isSkipped() ? Role.RECORD : role;
    return !hasOwnId()
        ? new SourceRecord(
            id,
            time,
            data,
            reservation,
            isSkipped() ? why : detail,
            fingerprint,
            number,
            next,
            asked)
        : new SourceRecord(id, time, data, Reason.AMBIGUOUS, why, fingerprint, number, next, asked);
  }

  /** The same record, held if the store has its id before it is sent. */
  public SourceRecord unlessOverlapping(String why) {
    return reservation != null
        ? this
        : new SourceRecord(id, time, data, Reason.OVERLAP, why, fingerprint, number, role, asked);
  }

  public SourceRecord with(@Nullable Fingerprint print) {
    return new SourceRecord(id, time, data, reservation, detail, print, number, role, asked);
  }

  SourceRecord after(@Nullable Asked where) {
    return new SourceRecord(id, time, data, reservation, detail, fingerprint, number, role, where);
  }

  public SourceRecord asNewMessage() {
    return reshaped(id, data, isSkipped() ? Role.SKIPPED_MESSAGE : Role.NEW_MESSAGE);
  }

  public SourceRecord withId(String other) {
    return reshaped(other, data, role);
  }

  public SourceRecord asNewPart() {
    return reshaped(id, data, Role.NEW_PART);
  }

  public SourceRecord numbered(@Nullable RunningNumber running) {
    return new SourceRecord(id, time, data, reservation, detail, fingerprint, running, role, asked);
  }

  SourceRecord skipped(@Nullable RunningNumber running) {
    return new SourceRecord(
        id, time, data, reservation, detail, fingerprint, running, Role.SKIPPED, asked);
  }

  SourceRecord reshaped(String newId, JsonNode newData, Role newRole) {
    return new SourceRecord(
        newId, time, newData, reservation, detail, fingerprint, number, newRole, asked);
  }

  /**
   * A record that cannot be read.
   *
   * @param identity what makes it the same record when it is read again
   */
  public static SourceRecord unreadable(String identity, String raw, String cause) {
    // Encoding it replaces half a surrogate pair, such as the cut may leave.
    String kept = new String(Ascii.truncate(raw, MAX_RAW, "...").getBytes(UTF_8), UTF_8);
    JsonNode data = Json.object().put("raw", kept);
    return new SourceRecord(
        unreadableId(identity),
        null,
        data,
        Reason.UNREADABLE,
        cause,
        null,
        null,
        Role.RECORD,
        null);
  }

  public static String unreadableId(String identity) {
    return "unreadable-" + Hashing.sha256().hashString(identity, UTF_8).toString().substring(0, 24);
  }

  public boolean isUnreadable() {
    return !hasOwnId() && !isSkipped();
  }

  /** Whether its id could be read. */
  public boolean hasOwnId() {
    return reservation != Reason.UNREADABLE;
  }

  public boolean isSkipped() {
    return role == Role.SKIPPED || role == Role.SKIPPED_MESSAGE;
  }
}

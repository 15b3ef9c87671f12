package linetally.agent.ledger;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import linetally.agent.operation.incident.Incident;
import org.jspecify.annotations.Nullable;

/**
 * Where a source stands. It is committed with the source's events.
 *
 * @param cursor the source's own record of its position, as JSON
 * @param incidents those that outlast a restart
 * @param last the action id of the event that it recorded last
 * @param records how many of the station's records it has recorded, held or skipped, however many
 *     events each gave. Of a counter, its parts.
 * @param recordsHeld how many of those it has held
 */
// Format 1 kept a copy of the last gaps here.
@JsonIgnoreProperties({"gaps", "lastGaps"})
public record SourceState(
    @JsonProperty("cursor") @Nullable String cursor,
    @JsonProperty("recorded") long recorded,
    @JsonProperty("held") long held,
    @JsonProperty("skipped") long skipped,
    @JsonProperty("incidents") List<Incident> incidents,
    @JsonProperty("incidentCount") long incidentCount,
    @JsonProperty("continuity") Continuity continuity,
    @JsonProperty("last") @Nullable String last,
    @JsonProperty("records") @JsonInclude(JsonInclude.Include.NON_DEFAULT) long records,
    @JsonProperty("recordsHeld") @JsonInclude(JsonInclude.Include.NON_DEFAULT) long recordsHeld,
    @JsonProperty("total") @Nullable TotalReading total) {
  public static final SourceState NONE =
      new SourceState(null, 0, 0, 0, List.of(), 0, Continuity.NONE, null, 0, 0, null);

  public SourceState {
    continuity = requireNonNullElse(continuity, Continuity.NONE);
  }

  public SourceState with(Continuity next) {
    return with(incidents, incidentCount, next, total);
  }

  private SourceState with(
      List<Incident> open, long count, Continuity progress, @Nullable TotalReading reading) {
    return new SourceState(
        cursor,
        recorded,
        held,
        skipped,
        open,
        count,
        progress,
        last,
        records,
        recordsHeld,
        reading);
  }

  public SourceState withIncidents(List<Incident> open, long count) {
    return with(open, count, continuity, total);
  }

  public SourceState withTotal(@Nullable TotalReading next) {
    return with(incidents, incidentCount, continuity, next);
  }

  public boolean has(Incident.Kind kind) {
    return incidents.stream().anyMatch(open -> open.kind() == kind);
  }
}

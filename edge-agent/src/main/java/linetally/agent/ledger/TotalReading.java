package linetally.agent.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * The last reading of a station's total that was held against the source's records. Times are epoch
 * milliseconds.
 *
 * @param tag a digest of the tag that was read
 * @param records the source's {@linkplain SourceState#records count} at that reading
 * @param held how many of those it had held
 * @param since from when the total has checked the source without a break
 * @param until up to when
 */
public record TotalReading(
    @JsonProperty("tag") String tag,
    @JsonProperty("value") long value,
    @JsonProperty("records") long records,
    @JsonProperty("held") long held,
    @JsonProperty("since") long since,
    @JsonProperty("until") long until) {
  public boolean covers(Gap gap) {
    return gap.start() != null && gap.start() >= since && gap.end() <= until;
  }
}

package linetally.agent.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * A period's balance as a person has signed it, or as it was found to have changed afterwards.
 *
 * @param time epoch milliseconds
 * @param by who has signed, or nothing for a change
 * @param result the verdict's, as the API spells it
 * @param stored how many entries the stores had, or null if some events were not looked up
 * @param digest changes with any event's heading, and with any remark
 */
public record Revision(
    @JsonProperty("time") long time,
    @JsonProperty("by") String by,
    @JsonProperty("note") String note,
    @JsonProperty("result") String result,
    @JsonProperty("made") long made,
    @JsonProperty("stored") @Nullable Long stored,
    @JsonProperty("digest") String digest) {
  public boolean isSignature() {
    return !by.isEmpty();
  }
}

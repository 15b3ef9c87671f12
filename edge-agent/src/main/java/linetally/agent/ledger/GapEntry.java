package linetally.agent.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A gap in the ledger.
 *
 * @param number 1, 2, 3 and so on for each source
 */
public record GapEntry(long number, Gap gap, @Nullable Explanation explanation) {
  /**
   * A person's word on a gap, which closes it.
   *
   * @param claimed whether the name was only typed
   * @param quantity how many parts the person has found to be missing
   */
  public record Explanation(
      @JsonProperty("time") long time,
      @JsonProperty("by") String by,
      @JsonProperty("claimed") boolean claimed,
      @JsonProperty("note") String note,
      @JsonProperty("quantity") @Nullable BigDecimal quantity) {}

  public boolean isOpen() {
    return explanation == null;
  }
}

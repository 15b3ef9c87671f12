package linetally.agent.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * How far a source's word reaches. Times are epoch milliseconds, and 0 stands for never.
 *
 * @param since when it first caught up with its station
 * @param readUntil whatever the station made from then up to this time is recorded or inside a gap
 * @param backlog whether it has recorded anything since
 * @param restored whether the ledger was restored since
 * @param idSettings a digest of the settings that shaped its ids then, or nothing
 */
public record Continuity(
    @JsonProperty("since") long since,
    @JsonProperty("readUntil") long readUntil,
    @JsonProperty("backlog") boolean backlog,
    @JsonProperty("restored") boolean restored,
    @JsonProperty("idSettings") String idSettings) {
  public static final Continuity NONE = new Continuity(0, 0, false, false, "");

  public Continuity withBacklog() {
    return new Continuity(since, readUntil, true, restored, idSettings);
  }

  public Continuity afterRestore() {
    return new Continuity(since, readUntil, backlog, true, idSettings);
  }

  public boolean hadOtherIds(String settings) {
    return !idSettings.isEmpty() && !idSettings.equals(settings);
  }
}

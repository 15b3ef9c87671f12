package linetally.simulator.drill;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;
import java.util.List;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.Tally;

/** What a drill found. */
public record Report(
    long seed, int events, int kills, long seconds, List<Row> rows, List<StallRow> stalls) {
  /**
   * One row's result.
   *
   * @param mendsEverything whether it must end with no case
   * @param faults how many writes the faults hit
   */
  public record Row(
      String target,
      boolean agent,
      String policy,
      boolean mendsEverything,
      Tally tally,
      long faults) {
    boolean passed() {
      return !agent || (tally.keepsTheGuarantee() && !(mendsEverything && tally.held() > 0));
    }
  }

  /**
   * One gateway's result after a mishap behind a stall.
   *
   * @param reported how many of the parts that are stored twice are cases
   */
  public record StallRow(
      String mishap, boolean agent, String policy, boolean uniqueKey, Tally tally, long reported) {
    boolean passed() {
      return !agent
          || (tally.lost() == 0
              && tally.storedTwice() <= (uniqueKey ? 0 : 1)
              && reported == tally.storedTwice());
    }
  }

  public boolean passed() {
    return rows.stream().allMatch(Row::passed) && stalls.stream().allMatch(StallRow::passed);
  }

  public JsonNode json() {
    ObjectNode json =
        Jsons.object()
            .put("seed", seed)
            .put("events", events)
            .put("kills", kills)
            .put("seconds", seconds)
            .put("passed", passed());
    ArrayNode all = json.putArray("rows");
    for (Row row : rows) {
      describe(all.addObject().put("target", row.target()), row.agent(), row.policy(), row.tally())
          .put("faults", row.faults());
    }
    ArrayNode behindStalls = json.putArray("stalls");
    for (StallRow row : stalls) {
      describe(
              behindStalls.addObject().put("mishap", row.mishap()),
              row.agent(),
              row.policy(),
              row.tally())
          .put("duplicates_reported", row.reported());
    }
    return json;
  }

  private static ObjectNode describe(ObjectNode json, boolean agent, String policy, Tally tally) {
    json.put("gateway", agent ? "linetally" : "usual")
        .put("policy", policy)
        .put("made", tally.made());
    json.put("stored_once", tally.storedOnce()).put("stored_twice", tally.storedTwice());
    return json.put("held", tally.held()).put("silently_lost", tally.lost());
  }

  private void printStalls(PrintWriter out) {
    String line = "%-15s %-33s %7s %13s %18s %14s%n";
    out.printf(
        line,
        "behind a stall",
        "gateway",
        "made",
        "stored twice",
        "of those, reported",
        "silently lost");
    for (StallRow row : stalls) {
      String gateway = (row.agent() ? "Linetally, " : "usual: ") + row.policy();
      out.printf(
          line,
          row.mishap(),
          gateway,
          row.tally().made(),
          row.tally().storedTwice(),
          row.reported(),
          row.tally().lost());
    }
    out.println();
  }

  public void print(PrintWriter out) {
    String line = "%-7s %-33s %7s %12s %13s %6s %14s%n";
    out.printf("Seed %d, %d events a row, %d kills, %d s%n%n", seed, events, kills, seconds);
    out.printf(
        line, "target", "gateway", "made", "stored once", "stored twice", "held", "silently lost");
    for (Row row : rows) {
      Tally tally = row.tally();
      out.printf(
          line,
          row.target(),
          (row.agent() ? "Linetally, " : "usual: ") + row.policy(),
          tally.made(),
          tally.storedOnce(),
          tally.storedTwice(),
          tally.held(),
          tally.lost());
    }
    out.println();
    printStalls(out);
    out.println(
        passed()
            ? "The agent lost no part silently. It doubled none, but for one behind a stall, which"
                + " it reported."
            : "THE GUARANTEE DID NOT HOLD.");
  }
}

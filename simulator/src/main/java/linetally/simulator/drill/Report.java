package linetally.simulator.drill;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintWriter;
import java.util.List;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.Tally;

/** What a drill found. */
public record Report(long seed, int events, int kills, long seconds, List<Row> rows) {
  /**
   * One lane's result.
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

  public boolean passed() {
    return rows.stream().allMatch(Row::passed);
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
      Tally tally = row.tally();
      all.addObject()
          .put("target", row.target())
          .put("gateway", row.agent() ? "linetally" : "usual")
          .put("policy", row.policy())
          .put("made", tally.made())
          .put("stored_once", tally.storedOnce())
          .put("stored_twice", tally.storedTwice())
          .put("held", tally.held())
          .put("silently_lost", tally.lost())
          .put("faults", row.faults());
    }
    return json;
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
    out.println(
        passed()
            ? "The agent counted no part twice, and lost none silently."
            : "THE GUARANTEE DID NOT HOLD.");
  }
}

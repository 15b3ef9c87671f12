package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;
import linetally.agent.source.expression.Expression;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds generated expressions and records against the reference, which is npm's jsonata. */
class ExpressionsInterop {
  private static final long SEEDS = Long.getLong("seeds", 20_000);

  /** Where the agent holds a record on purpose, though the reference gives a value. */
  private static final List<String> DELIBERATE =
      List.of(
          "is neither true nor false",
          "it compares",
          "would round the number",
          "do not get weeks right",
          "only $match gives the groups",
          "of a function has no value");

  @TempDir Path folder;

  @Test
  void eachResultIsTheReferencesOrTheRecordIsHeld() throws Exception {
    List<JsonNode> cases =
        LongStream.range(0, SEEDS)
            .mapToObj(seed -> new GeneratedExpression(new SplittableRandom(seed)))
            .<JsonNode>map(
                made -> Json.MAPPER.createArrayNode().add(made.expression()).add(made.record()))
            .toList();
    Path given = Files.write(folder.resolve("given"), cases.stream().map(Json::write).toList());
    Path results = folder.resolve("results");
    Servers.run("node", "src/test/node/jsonata.js", given.toString(), results.toString());
    List<String> references = Files.readAllLines(results);

    Multiset<String> outcomes = TreeMultiset.create();
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < cases.size(); i++) {
      JsonNode reference = Json.read(references.get(i), JsonNode.class);
      String outcome = outcome(cases.get(i), reference);
      if (outcome.startsWith("differs")) {
        differences.add(
            "%s%n  %s, and not %s. Seed %d%n"
                .formatted(cases.get(i).get(0).asText(), outcome, reference, i));
      } else {
        outcomes.add(outcome);
      }
    }
    System.out.println(outcomes);
    differences.sort((one, other) -> one.length() - other.length());
    assertThat(differences.stream().limit(40)).as("%d differ", differences.size()).isEmpty();
    assertThat(outcomes.count("the same")).isGreaterThan((int) SEEDS / 2);
  }

  private static String outcome(JsonNode given, JsonNode reference) {
    try {
      JsonNode value =
          new Expression(given.get(0).asText()).evaluate(given.get(1), Map.of()).value();
      if (value.toString().contains("12345678901234567")) {
        return "keeps all digits";
      }
      return !reference.has("error")
              && value.equals(ExpressionsInterop::compare, reference.path("value"))
          ? "the same"
          : "differs: " + value;
    } catch (BadEvent | IllegalArgumentException e) {
      Optional<String> known = DELIBERATE.stream().filter(e.getMessage()::contains).findFirst();
      return reference.has("error") ? "both fail" : known.orElse("differs: " + e.getMessage());
    }
  }

  /** A computed number has 15 digits. */
  private static int compare(JsonNode one, JsonNode other) {

    return one.isNumber() && other.isNumber()
        ? Math.abs(one.doubleValue() - other.doubleValue()) > Math.abs(other.doubleValue()) * 1e-14
            ? 1
            : 0
        : one.equals(other) ? 0 : 1;
  }
}

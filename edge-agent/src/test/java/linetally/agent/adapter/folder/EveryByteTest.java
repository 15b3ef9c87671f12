package linetally.agent.adapter.folder;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Writes, cuts, zeroed blocks, renames and removals in any order. Each line that the files then
 * have is a header, a row that was booked or skipped, or is in a case.
 */
class EveryByteTest extends FolderRig {
  private static final String HEADER = "serial;kind;torque";
  private static final String SETTINGS = "id: '{serial}', where: 'kind != \"ref\"', settle: 2s";

  /** Each whole row that the station has meant to write, by its serial. */
  private final Map<String, String> rows = new HashMap<>();

  private final List<String> story = new ArrayList<>();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 300));
  }

  private String nextRow(SplittableRandom random) {
    String serial = "P" + (1_000 + rows.size());
    String row =
        "%s;%s;%d.25".formatted(serial, random.nextInt(5) == 0 ? "ref" : "part", 10 + rows.size());
    rows.put(serial, row);
    return row + "\n";
  }

  private void append(String text) {
    story.add(text.replace("\0", "0").replace("\n", "~"));
    folder.append("a.csv", (folder.text("a.csv").isEmpty() ? HEADER + "\n" : "") + text);
  }

  private void step(SplittableRandom random, int step) throws IOException {
    String row = nextRow(random);
    int cut = random.nextInt(1, row.length() - 1);
    int kind = random.nextInt(9);
    story.add("(" + kind + ")");
    switch (kind) {
      case 0 -> {
        append(row.substring(0, cut));
        run(2L * random.nextInt(4));
        append(row.substring(cut));
      }
      case 1 -> {
        // The writer starts again, with its header or without.
        append(row.substring(0, cut));
        run(6);
        append(
            (random.nextBoolean() ? "" : (random.nextBoolean() ? "\n" : "") + HEADER + "\n")
                + nextRow(random));
      }
      case 2 -> append("\0".repeat(row.length()) + nextRow(random) + nextRow(random));
      case 3, 4 -> {
        append(row);
        run(2L * random.nextInt(3));
        if (kind == 3) {
          folder.rename("a.csv", step + ".csv");
        } else {
          folder.remove("a.csv");
        }
        append(nextRow(random));
      }
      case 5 -> start(SETTINGS);
      default -> append(row);
    }
    run(2L * random.nextInt(3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theLinesOfTheFilesAddUp(int seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    start(SETTINGS);
    append(nextRow(random));
    for (int step = 0; step < 12; step++) {
      step(random, step);
    }
    run(300);
    Set<String> booked = new HashSet<>();
    Set<String> held = new HashSet<>();
    for (var event : ledger.events.values()) {
      var data = event.event().fields().value("data");
      String line =
          data.has("raw")
              ? data.path("raw").asText()
              : String.join(
                  ";",
                  data.path("serial").asText(),
                  data.path("kind").asText(),
                  data.path("torque").asText());
      if (event.hold() != null) {
        held.add(line);
      } else {
        assertThat(rows.containsValue(line)).as("%s was written: %s", line, story).isTrue();
        assertThat(booked.add(line)).as("%s is booked once: %s", line, story).isTrue();
      }
    }
    long skipped = 0;
    long zeroed = 0;
    for (String line :
        folder.names().stream().flatMap(name -> folder.text(name).lines()).toList()) {
      String text = line.replace("\0", "");
      zeroed += text.equals(line) ? 0 : 1;
      boolean isHeld = held.contains(text) || held.contains(line);
      boolean isSkipped = !isHeld && text.matches("P\\d{4};ref(;[\\d.]*)?");
      skipped += isSkipped ? 1 : 0;
      assertThat(text.equals(HEADER) || isSkipped || isHeld || booked.contains(text))
          .as("%s is accounted for: %s", text, story)
          .isTrue();
    }
    assertThat(ledger.state().skipped()).as("%s", story).isGreaterThanOrEqualTo(skipped);
    assertThat(ledger.details().stream().filter(detail -> detail.contains("NUL")).count())
        .as("%s", story)
        .isGreaterThanOrEqualTo(zeroed);
    assertThat(isCaughtUp()).isTrue();
  }
}

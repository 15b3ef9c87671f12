package linetally.agent.review.files.export;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import linetally.agent.event.Json;
import linetally.agent.ledger.LedgerAudit;
import linetally.agent.review.ReviewSettings;
import linetally.agent.review.balance.Balance;
import linetally.agent.review.balance.Balances;
import linetally.agent.review.balance.Period;
import linetally.agent.support.Words;
import linetally.agent.support.files.Manifest;
import linetally.agent.support.text.Language;
import org.slf4j.LoggerFactory;

/**
 * Exports the balance of each finished shift, once.
 *
 * @param settling how long after its end a shift's last events may still be on their way
 * @param memory a local file with the end of the shift that was exported last
 */
public record ShiftExport(
    Balances balances,
    String site,
    String agent,
    ReviewSettings.Share share,
    Duration settling,
    Path memory,
    LedgerAudit audit) {
  /** How far it catches up after a standstill. */
  private static final int DAYS = 7;

  public void run(Instant now, Consumer<String> progress) throws IOException {

    Instant settled = now.minus(settling);
    NavigableMap<Instant, List<Period>> finished =
        balances.settings().begun(settled, DAYS).stream()
            .filter(shift -> !shift.to().isAfter(settled))
            .collect(Collectors.groupingBy(Period::to, TreeMap::new, Collectors.toList()));
    Long last = Files.exists(memory) ? Longs.tryParse(Files.readString(memory)) : null;
    // The first time, or after the clock was far ahead, it starts with the latest.
    Instant done =
        last == null || last > now.plus(Duration.ofDays(1)).toEpochMilli()
            ? finished.lastKey().minusMillis(1)
            : Instant.ofEpochMilli(last);
    for (Map.Entry<Instant, List<Period>> shifts : finished.tailMap(done, false).entrySet()) {
      for (Period shift : shifts.getValue()) {
        write(balances.start(shift, "").follow(progress), now, progress);
      }
      Files.writeString(memory, Long.toString(shifts.getKey().toEpochMilli()));
    }
  }

  private void write(Balance balance, Instant now, Consumer<String> progress) throws IOException {
    Path folder = Manifest.newFolder(share.folder(), balance.fileName(agent), now);
    ObjectNode facts = Json.object().put("site", site).put("agent", agent);
    ExportFiles.fill(
        folder,
        agent,
        () -> {
          try (OutputStream book = ExportFiles.create(folder, Manifest.OF_BALANCE.get(0));
              OutputStream json = ExportFiles.create(folder, Manifest.OF_BALANCE.get(1))) {
            BalanceWorkbook.write(
                balance, agent, Language.ENGLISH.in(balances.settings().zone()), book);
            balance.writeJson(facts.deepCopy(), json);
          }
          facts.put("created_at", balance.made().toString());
          facts.put("balance", Words.of(balance.verdict().result()));
          facts.put("title", balance.title().english()).put("to", balance.period().to().toString());
          facts.put("audit_head", audit.head().toString());
          Manifest.write(folder, Manifest.OF_BALANCE, facts, progress);
        });
    LoggerFactory.getLogger(ShiftExport.class)
        .info("Exported to {}: {}", folder, balance.verdict().sentence().english());
  }
}

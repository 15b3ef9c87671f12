package linetally.agent.review.files.export;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import linetally.agent.event.Json;
import linetally.agent.ledger.Ledger;
import linetally.agent.review.EventJson;
import linetally.agent.review.ReviewSettings;
import linetally.agent.review.files.Column;
import linetally.agent.review.files.Csv;
import linetally.agent.support.Memory;
import linetally.agent.support.files.Manifest;
import linetally.agent.support.files.Spool;
import linetally.agent.support.files.Unfinished;
import linetally.agent.support.text.Language;
import org.apache.commons.csv.CSVPrinter;

/** Writes the open cases into a new folder. They pass through a local spool, not memory. */
public record CaseExport(String site, String agent, ReviewSettings settings, Language language) {
  /** One in English. */
  public CaseExport(String site, String agent, ReviewSettings settings) {
    this(site, agent, settings, Language.ENGLISH.in(settings.zone()));
  }

  /** Takes whole cases, as the API gives them. */
  public interface CaseSink {
    void take(JsonNode held) throws IOException;
  }

  /** Gives every open case to a sink. */
  public interface Cases {
    void each(CaseSink sink) throws IOException;
  }

  /**
   * A finished export.
   *
   * @param omitted how many cases were past the limit
   */
  public record Result(Path folder, int cases, long omitted) {}

  /** Adds one folder to an existing one. */
  public Result write(Cases cases, String auditHead, Path parent, Consumer<String> progress)
      throws IOException {

    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    try (Spool spool = new Spool()) {
      Map<String, List<Integer>> byIncident = new LinkedHashMap<>();
      AtomicLong omitted = new AtomicLong();
      cases.each(
          held -> {
            if (spool.size() == ReviewSettings.MAX_CASES || spool.full()) {
              omitted.incrementAndGet();
            } else {
              Column.FILLED_IN.forEach(column -> ((ObjectNode) held).put(column.title(), ""));
              byIncident
                  .computeIfAbsent(held.path("incident").asText(""), key -> new ArrayList<>())
                  .add(spool.add(Json.bytes(held)));
            }
            progress.accept("Read " + spool.size() + " cases");
          });
      Unfinished.removeAbandoned(parent, agent);
      Path folder = Manifest.newFolder(parent, agent, now);
      List<Integer> order = byIncident.values().stream().flatMap(List::stream).toList();
      ObjectNode facts = Json.object().put("site", site).put("agent", agent);
      facts.put("created_at", now.toString()).put("time_zone", settings.zone().getId());
      facts.put("cases", spool.size()).put("omitted", omitted.get()).put("audit_head", auditHead);
      ExportFiles.fill(
          folder,
          agent,
          () -> {
            writeFiles(
                folder,
                spool,
                order,
                language.say("workbook.title", agent, site, now),
                auditHead,
                progress);
            Manifest.write(folder, Manifest.OF_EXPORT, facts, progress);
          });
      return new Result(folder, spool.size(), omitted.get());
    }
  }

  /** The same for the cases of an open ledger. */
  public Result write(Ledger ledger, Path parent, Consumer<String> progress) throws IOException {
    EventJson view = new EventJson(agent, settings.names(), language);
    return write(
        sink -> ledger.cases().each(delivery -> sink.take(view.whole(delivery))),
        ledger.audit().head().toString(),
        parent,
        progress);
  }

  private void writeFiles(
      Path folder,
      Spool spool,
      List<Integer> order,
      String title,
      String auditHead,
      Consumer<String> progress)
      throws IOException {
    try (OutputStream lines = ExportFiles.create(folder, Manifest.LINES);
        CSVPrinter csv =
            Csv.printer(ExportFiles.create(folder, Manifest.CSV), settings.separator());
        OutputStream book = ExportFiles.create(folder, Manifest.WORKBOOK)) {
      CaseWorkbook workbook = new CaseWorkbook(book, Column.IN_WORKBOOK, language, order.size());
      csv.printRecord(Column.IN_CSV.stream().map(Column::title));
      int written = 0;
      for (int index : order) {
        byte[] text = spool.get(index);
        Memory.Turn turn = Memory.PROCESS.beginOnShare(Json.treeSize(text.length));
        try {
          Function<Column, String> texts = Column.texts(Json.tree(text), settings.zone());
          workbook.add(texts);
          csv.printRecord(
              Column.IN_CSV.stream().map(column -> column.csvText(texts.apply(column))));
          lines.write(text);
          lines.write('\n');
        } finally {
          turn.end();
        }
        progress.accept("Wrote " + ++written + " of " + order.size() + " cases");
      }
      workbook.finish(title, language.say("workbook.audit-head", auditHead));
    }
  }
}

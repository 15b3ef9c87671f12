package linetally.agent.web.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import linetally.agent.event.Json;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.maintenance.Backup;
import linetally.agent.maintenance.Dump;
import linetally.agent.web.server.AgentServices;
import org.slf4j.LoggerFactory;

/** The calls that read the whole ledger. They are for the command line. */
record BackupCalls(AgentServices services) {
  void backUp(ApiRequest request) {
    Backup backup = new Backup(Path.of(request.json().path("folder").asText()));
    request.work(
        progress -> {
          backup.write(
              services.ledger(), services.data(), services.site(), services.agent(), progress);
          return Json.object().put("folder", backup.folder().toString());
        });
  }

  void verify(ApiRequest request) {
    request.work(progress -> Json.object().put("events", services.ledger().verify(progress)));
  }

  void dump(ApiRequest request) {
    lines(
        request,
        sink ->
            new Dump(services.site(), services.view(), services.ledger())
                .write(line -> sink.accept(Json.bytes(line))));
  }

  void audit(ApiRequest request) {
    lines(
        request,
        sink -> {
          services.ledger().audit().each(line -> sink.accept(line.getBytes(UTF_8)));
          sink.accept(Json.bytes(Json.object().put("kind", "end")));
        });
  }

  /** The command has written the certificate's file itself. */
  void trusted(ApiRequest request) {
    JsonNode body = request.json();
    services.audit(
        request
            .actor()
            .did("certificate-trusted")
            .with("connections", body.path("connections").asText())
            .with("sha256", body.path("sha256").asText()));
    request.answer(200, Json.object());
  }

  private static void lines(ApiRequest request, Consumer<Consumer<byte[]>> writer) {
    try {
      OutputStream out =
          new BufferedOutputStream(
              request.http().contentType("application/jsonl").res().getOutputStream(), 64 * 1024);
      Consumer<byte[]> lines =
          line -> {
            try {
              out.write(line);
              out.write('\n');
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          };
      try {
        writer.accept(lines);
      } catch (LedgerFault e) {
        lines.accept(Json.bytes(Json.object().put("kind", "fault").put("detail", e.getMessage())));
      }
      out.flush();
    } catch (IOException | UncheckedIOException e) {
      LoggerFactory.getLogger(BackupCalls.class).debug("The reader has gone", e);
    }
  }
}

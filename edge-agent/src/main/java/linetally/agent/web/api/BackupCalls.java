package linetally.agent.web.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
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
    try {
      OutputStream out =
          new BufferedOutputStream(
              request.http().contentType("application/jsonl").res().getOutputStream(), 64 * 1024);
      Consumer<ObjectNode> lines =
          line -> {
            try {
              out.write(Json.bytes(line));
              out.write('\n');
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          };
      try {
        new Dump(services.site(), services.view(), services.ledger()).write(lines);
      } catch (LedgerFault e) {
        lines.accept(Json.object().put("kind", "fault").put("detail", e.getMessage()));
      }
      out.flush();
    } catch (IOException | UncheckedIOException e) {
      LoggerFactory.getLogger(BackupCalls.class).debug("The dump's reader has gone", e);
    }
  }
}

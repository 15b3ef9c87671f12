package linetally.agent.web.api;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import linetally.agent.event.Json;
import linetally.agent.maintenance.Backup;
import linetally.agent.maintenance.Dump;
import linetally.agent.web.server.AgentServices;
import org.slf4j.LoggerFactory;

/** The calls that copy the ledger out. They are for the command line. */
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

  void dump(ApiRequest request) {
    try {
      OutputStream out =
          new BufferedOutputStream(
              request.http().contentType("application/jsonl").res().getOutputStream(), 64 * 1024);
      new Dump(services.site(), services.agent(), services.ledger())
          .write(
              line -> {
                try {
                  out.write(Json.bytes(line));
                  out.write('\n');
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      out.flush();
    } catch (IOException | UncheckedIOException e) {
      LoggerFactory.getLogger(BackupCalls.class).debug("The dump's reader has gone", e);
    }
  }
}

package linetally.agent.web.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import linetally.agent.event.Json;
import linetally.agent.web.server.AgentServices;

/** The command line's calls about the audit trail. */
record AuditCalls(AgentServices services) {
  void audit(ApiRequest request) {
    request.lines(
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
}

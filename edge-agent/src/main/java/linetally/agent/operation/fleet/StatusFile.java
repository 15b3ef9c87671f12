package linetally.agent.operation.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import linetally.agent.event.Json;
import linetally.agent.ledger.Ledger;
import linetally.agent.review.files.Sharing;
import linetally.agent.review.status.AgentStatus;
import linetally.agent.review.status.IncidentGroup;
import linetally.agent.rules.State;
import linetally.agent.support.Release;
import linetally.agent.support.Words;
import linetally.agent.support.files.AtomicFile;

/** The small file in which an agent says on the share how it stands. */
public record StatusFile(String site, String agent, Ledger ledger, Path folder) {
  static final String ENDING = ".status.json";
  static final int FORMAT = 1;

  private static final int MAX_INCIDENTS = 20;

  public void write(AgentStatus status, Instant now) throws IOException {
    ObjectNode json = Json.object().put("format", FORMAT).put("site", site).put("agent", agent);
    json.put("audit_head", ledger.audit().head().toString());
    json.put("version", Release.THIS.version()).put("commit", Release.THIS.commit());
    json.put("time", now.truncatedTo(ChronoUnit.SECONDS).toString());
    json.put("needs_person", status.nextStep().needsPerson()).put("stalled", status.stalled());
    json.put("checked", status.checked());
    json.put("next_step", status.nextStep().text().english());
    json.put("cases", status.cases()).put("open_gaps", status.openGaps());
    json.put("recorded", status.count(State.values()))
        .put("confirmed", status.count(State.CONFIRMED));
    json.put("disk_free_bytes", ledger.disk().free());
    ArrayNode incidents = json.putArray("incidents");
    for (IncidentGroup group : Iterables.limit(status.incidents(), MAX_INCIDENTS)) {
      incidents
          .addObject()
          .put("kind", Words.of(group.kind()))
          .put("since", group.since().toString())
          .put("title", group.title().english());
    }
    AtomicFile.replace(
        folder.resolve(agent + ENDING),
        (json.toPrettyString() + "\n").getBytes(UTF_8),
        Sharing::likeItsFolder);
  }
}

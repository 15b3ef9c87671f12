package linetally.agent.cli;

import static linetally.agent.cli.AgentClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.operation.audit.Actor;
import linetally.agent.review.DecisionRequest;
import linetally.agent.review.DecisionResult;
import linetally.agent.review.Decisions;
import linetally.agent.review.EvidenceToken;
import linetally.agent.review.ReviewSettings;
import linetally.agent.review.files.inbox.DecisionImport;
import linetally.agent.rules.DecisionRules;
import linetally.agent.rules.HistoryEvent;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The four decisions. A command's name is its decision. */
abstract class DecideCommand extends Reporting {
  @Parameters(paramLabel = "ACTION_ID", arity = "0..*")
  private List<String> actionIds = new ArrayList<>();

  @Option(
      names = "--incident",
      paramLabel = "ID",
      description = "Decides every open case of this incident, in place of action ids.")
  private @Nullable String incident;

  @Option(names = "--note", required = true, paramLabel = "TEXT", description = "Why.")
  private String note = "";

  @Option(
      names = "--by",
      paramLabel = "NAME",
      description = "Who decides. It is recorded as claimed. Default: your login.")
  private @Nullable String by;

  @Option(
      names = "--evidence",
      paramLabel = "TOKEN",
      description = "The one case's token, as you saw it. Default: the case as it stands now.")
  private @Nullable String evidence;

  @Option(
      names = "--route",
      paramLabel = "NAME",
      description = "Which of an event's deliveries, if it has a case on several routes.")
  private @Nullable String route;

  String entryId() {
    return "";
  }

  @Override
  public Integer call() throws IOException {
    if (actionIds.isEmpty() == (incident == null)) {
      throw usage("Give either action ids or --incident.");
    }
    if ((evidence != null || !entryId().isEmpty()) && actionIds.size() != 1) {
      throw usage("--evidence and --entry-id go with exactly one action id.");
    }
    AgentSettings settings = settings();
    ReceiptPrinter receipt = new ReceiptPrinter(out(), json());
    try (AgentClient agent = AgentClient.running(settings)) {
      List<DecisionRequest> requests = requests(agent, settings.agent());
      int done = 0;
      for (List<DecisionRequest> batch : Lists.partition(requests, Decisions.BATCH)) {
        Iterator<DecisionResult> answers = agent.decide(batch).iterator();
        for (DecisionRequest request : batch) {
          DecisionResult result = ownCase(answers.next());
          receipt.add(new DecisionImport.Line("", request.actionId(), request.decision(), result));
        }
        done += batch.size();
        progress("Decided " + done + " of " + requests.size() + " cases");
      }
    }
    return receipt.finish();
  }

  /** A file may hold other agents' cases. A command that names one has gone wrong. */
  private static DecisionResult ownCase(DecisionResult answer) {
    return answer.result() == DecisionResult.Result.OTHER_AGENT
        ? DecisionResult.wrong(answer.detail())
        : answer;
  }

  private List<DecisionRequest> requests(AgentClient agent, String name) throws IOException {
    List<DecisionRequest> requests = new ArrayList<>();
    if (incident != null) {
      agent.eachCase(
          path("&incident=%s", incident),
          held -> {
            if (requests.size() < ReviewSettings.MAX_CASES && isMeant(held)) {
              requests.add(
                  request(held.path("action_id").asText(), held.path("evidence").asText()));
            }
          });
      if (requests.isEmpty()) {
        throw new IOException(
            "No open case comes from incident " + incident + ". See: edge-agent review list");
      }
    }
    for (String actionId : actionIds) {
      requests.add(request(actionId, evidence != null ? evidence : token(agent, name, actionId)));
    }
    return requests;
  }

  private String token(AgentClient agent, String name, String actionId) throws IOException {
    List<JsonNode> meant =
        agent
            .get(path("/v1/events/%s", actionId))
            .path("deliveries")
            .valueStream()
            .filter(this::isMeant)
            .toList();
    List<JsonNode> cases = meant.stream().filter(one -> one.has("evidence")).toList();
    if (meant.isEmpty()) {
      throw usage("Event %s has no delivery on route %s.".formatted(actionId, route));
    }
    // The same doubt of a source on each route is one question, which the first route answers.
    boolean oneQuestion =
        cases.size() > 1
            && !cases.get(0).has("also")
            && cases.stream()
                .allMatch(one -> one.path("reason").asText().matches("conflict|ambiguous"));
    if (cases.size() > 1 && !oneQuestion) {
      throw usage(
          "Event %s has a case on each of the routes %s. Choose one with --route."
              .formatted(
                  actionId,
                  String.join(", ", Lists.transform(cases, one -> one.path("route").asText()))));
    }
    // This token closes an event that waits. For any other, the answer says how it stands.
    return cases.isEmpty()
        ? new EvidenceToken(
                name,
                meant.get(0).has("also") ? meant.get(0).path("route").asText() : "",
                DecisionRules.NO_CASE)
            .toString()
        : cases.get(0).path("evidence").asText();
  }

  private boolean isMeant(JsonNode delivery) {
    return route == null || route.equals(delivery.path("route").asText());
  }

  private DecisionRequest request(String actionId, String token) {
    String who = by == null ? Actor.ofProcess().login() : by;
    var channel = HistoryEvent.Decided.Channel.COMMAND;
    return new DecisionRequest(actionId, token, name(), who, by != null, channel, note, entryId());
  }

  @Command(name = "confirm", description = "The entry is in the store, and is right.")
  static final class Confirm extends DecideCommand {
    @Option(names = "--entry-id", paramLabel = "ID", description = "The entry that you found.")
    private String entryId = "";

    @Override
    String entryId() {
      return entryId;
    }
  }

  @Command(
      name = "retry",
      description = "Sends the event once more. If an earlier send still arrives, it counts twice.")
  static final class Retry extends DecideCommand {}

  @Command(name = "cancel", description = "The event is not to count.")
  static final class Cancel extends DecideCommand {}

  @Command(
      name = "remediate",
      description = "The store has been corrected, by hand or by a correcting event.")
  static final class Remediate extends DecideCommand {}
}

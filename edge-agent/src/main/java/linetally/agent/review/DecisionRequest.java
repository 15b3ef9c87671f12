package linetally.agent.review;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import java.text.Normalizer;
import linetally.agent.event.Json;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.support.Words;

/**
 * A decision as it was given. Nothing in it has been checked, and an empty text is an absent one.
 *
 * @param claimed whether the name was only typed
 * @param login the user through whom it has reached the agent
 */
public record DecisionRequest(
    String actionId,
    String evidence,
    String decision,
    String by,
    boolean claimed,
    HistoryEvent.Decided.Channel channel,
    String note,
    String entryId,
    String login) {
  public static final int MAX_NOTE = 1_000;
  public static final int MAX_NAME = 200;

  /** Spreadsheets and mail leave spaces of several kinds around a value. */
  private static final CharMatcher PADDING =
      CharMatcher.whitespace().or(CharMatcher.anyOf("\u200B\uFEFF"));

  /** A text past its limit is kept just long enough to be refused. */
  public DecisionRequest {
    actionId = tidy(actionId, MAX_NAME);
    evidence = tidy(evidence, MAX_NAME);
    decision =
        CharMatcher.anyOf(".!")
            .trimTrailingFrom(Normalizer.normalize(tidy(decision, MAX_NAME), Normalizer.Form.NFKC));
    by = tidy(by, MAX_NAME);
    note = tidy(note, MAX_NOTE).replace("\r\n", "\n");
    entryId = tidy(entryId, MAX_NAME);
    login = tidy(login, MAX_NAME);
  }

  /** One whose login is its name, unless that is only claimed. */
  public DecisionRequest(
      String actionId,
      String evidence,
      String decision,
      String by,
      boolean claimed,
      HistoryEvent.Decided.Channel channel,
      String note,
      String entryId) {
    this(actionId, evidence, decision, by, claimed, channel, note, entryId, claimed ? "" : by);
  }

  public DecisionRequest through(String user) {
    return new DecisionRequest(
        actionId, evidence, decision, by, claimed, channel, note, entryId, user);
  }

  private static String tidy(String text, int limit) {
    String trimmed = PADDING.trimFrom(text);
    return trimmed.length() > limit ? "?".repeat(limit + 1) : trimmed;
  }

  /** The same, as a signed-in person has passed it on. With no other name, it is theirs. */
  public DecisionRequest givenBy(String user) {
    boolean own = by.isEmpty() || by.equalsIgnoreCase(user);
    return new DecisionRequest(
        actionId, evidence, decision, own ? user : by, !own, channel, note, entryId, user);
  }

  public ObjectNode json() {
    ObjectNode json = Json.object().put("action_id", actionId).put("evidence", evidence);
    json.put("decision", decision).put("by", by).put("claimed", claimed);
    return json.put("way", Words.of(channel)).put("note", note).put("entry_id", entryId);
  }

  public static DecisionRequest of(JsonNode json) {
    return new DecisionRequest(
        json.path("action_id").asText(),
        json.path("evidence").asText(),
        json.path("decision").asText(),
        json.path("by").asText(),
        json.path("claimed").asBoolean(true),
        Words.parse(HistoryEvent.Decided.Channel.class, json.path("way").asText())
            .orElse(HistoryEvent.Decided.Channel.COMMAND),
        json.path("note").asText(),
        json.path("entry_id").asText());
  }
}

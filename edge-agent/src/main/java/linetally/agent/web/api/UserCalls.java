package linetally.agent.web.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import linetally.agent.event.Json;
import linetally.agent.ledger.LedgerUsers.Role;
import linetally.agent.ledger.LedgerUsers.User;
import linetally.agent.operation.audit.AuditEntry;
import linetally.agent.operation.users.Users;
import linetally.agent.support.Words;
import linetally.agent.web.server.Problem;

/** The calls that add, list and remove users. */
record UserCalls(Users users, Consumer<AuditEntry> audit) {
  private static final Pattern NAME =
      Pattern.compile("[\\p{L}\\p{N}]([\\p{L}\\p{N} .@_'-]{0,62}[\\p{L}\\p{N}.])?");

  void add(ApiRequest request) {
    JsonNode body = request.json();
    String name = body.path("name").asText();
    Role role =
        Words.parse(Role.class, body.path("role").asText())
            .filter(given -> given != Role.OWNER)
            .orElseThrow(() -> new Problem(400, "The role must be producer, viewer or reviewer."));
    if (!NAME.matcher(name).matches()) {
      throw new Problem(
          400,
          "A user's name has 1 to 64 letters, digits, spaces and . @ _ ' -, and starts with a"
              + " letter or digit.");
    }
    if (users.isFull()) {
      throw new Problem(409, "There are 1,000 users already. Remove one first.");
    }
    String token = Users.newToken();
    if (!users.add(name, role, token)) {
      throw new Problem(
          409,
          "There is a user %s already. For a new token, remove that user and add it again."
              .formatted(name));
    }

    audit.accept(request.actor().did("user-added").with("user", name).with("role", Words.of(role)));
    request.answer(
        201, Json.object().put("name", name).put("role", Words.of(role)).put("token", token));
  }

  void setPassword(ApiRequest request) {
    String name = request.http().pathParam("name");
    try {
      if (!users.setPassword(name, request.json().path("password").asText())) {
        throw noSuchUser(name);
      }
    } catch (IllegalArgumentException e) {
      throw new Problem(400, String.valueOf(e.getMessage()));
    }

    audit.accept(request.actor().did("password-set").with("user", name));
    request.answer(200, Json.object().put("name", name));
  }

  private static Problem noSuchUser(String name) {
    return new Problem(404, "There is no user %s. See: edge-agent user list".formatted(name));
  }

  void list(ApiRequest request) {
    ObjectNode json = Json.object();
    json.putArray("users").addAll(users.all().stream().map(User::json).toList());
    request.answer(200, json);
  }

  void remove(ApiRequest request) {
    String name = request.http().pathParam("name");
    if (!users.remove(name)) {
      throw noSuchUser(name);
    }
    audit.accept(request.actor().did("user-removed").with("user", name));

    request.answer(200, Json.object().put("name", name));
  }
}

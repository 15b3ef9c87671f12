package linetally.agent.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.event.Json;
import linetally.agent.ledger.UserTable;
import linetally.agent.ledger.UserTable.Role;
import linetally.agent.ledger.UserTable.User;
import linetally.agent.rules.Words;
import org.jspecify.annotations.Nullable;

/**
 * Who may use the API and the console. A token is 256 random bits, so a plain hash is enough to
 * store.
 */
public final class Users {
  private static final int MAX_USERS = 1_000;
  private static final Pattern NAME =
      Pattern.compile("[\\p{L}\\p{N}]([\\p{L}\\p{N} .@_'-]{0,62}[\\p{L}\\p{N}.])?");
  private static final SecureRandom RANDOM = new SecureRandom();

  private final UserTable table;
  private final String ownerToken = newToken();
  private volatile Map<String, User> byTokenHash = Map.of();

  public Users(UserTable table) {
    this.table = table;
    reload();
  }

  private synchronized void reload() {
    User owner = new User("owner", Role.OWNER, hash(ownerToken), "", Instant.EPOCH);
    byTokenHash =
        Stream.concat(table.all().stream(), Stream.of(owner))
            .collect(Collectors.toUnmodifiableMap(User::tokenHash, user -> user));
  }

  public static String newToken() {
    byte[] bytes = new byte[32];
    RANDOM.nextBytes(bytes);
    return "lt_" + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  public static String hash(String token) {
    return Hashing.sha256().hashString(token, UTF_8).toString();
  }

  /** The command line's token. It lasts for this run only. */
  String ownerToken() {
    return ownerToken;
  }

  /** The user that an Authorization header stands for. */
  @Nullable User byToken(@Nullable String header) {
    return header != null && header.regionMatches(true, 0, "Bearer ", 0, 7)
        ? byTokenHash.get(hash(header.substring(7).strip()))
        : null;
  }

  synchronized void add(ApiRequest request) {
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
    if (byTokenHash.size() > MAX_USERS) {
      throw new Problem(409, "There are 1,000 users already. Remove one first.");
    }
    String token = newToken();
    if (!table.add(new User(name, role, hash(token), "", Instant.now()))) {
      throw new Problem(
          409,
          "There is a user %s already. For a new token, remove that user and add it again."
              .formatted(name));
    }
    reload();
    request.answer(
        201, Json.object().put("name", name).put("role", Words.of(role)).put("token", token));
  }

  /** The user whose name and password these are. The name may be in any letter case. */
  public Optional<User> byPassword(String name, String password) {
    Optional<User> user =
        byTokenHash.values().stream()
            .filter(
                one -> one.name().equalsIgnoreCase(name.strip()) && !one.passwordHash().isEmpty())
            .min(Comparator.comparing(one -> !one.name().equals(name.strip())));
    return Passwords.match(password, user.map(User::passwordHash).orElse(""))
        ? user
        : Optional.empty();
  }

  /** False once the user has been removed, or has another password. */
  public boolean unchanged(User user) {
    return user.equals(byTokenHash.get(user.tokenHash()));
  }

  void setPassword(ApiRequest request) {
    String name = request.http().pathParam("name");
    if (!table.setPassword(name, Passwords.hash(request.json().path("password").asText()))) {
      throw noSuchUser(name);
    }
    reload();
    request.answer(200, Json.object().put("name", name));
  }

  private static Problem noSuchUser(String name) {
    return new Problem(404, "There is no user %s. See: edge-agent user list".formatted(name));
  }

  void list(ApiRequest request) {
    ObjectNode json = Json.object();
    ArrayNode users = json.putArray("users");
    table
        .all()
        .forEach(
            user ->
                users
                    .addObject()
                    .put("name", user.name())
                    .put("role", Words.of(user.role()))
                    .put("added_at", user.added().toString()));
    request.answer(200, json);
  }

  void remove(ApiRequest request) {
    String name = request.http().pathParam("name");
    if (!table.remove(name)) {
      throw noSuchUser(name);
    }
    reload();
    request.answer(200, Json.object().put("name", name));
  }
}

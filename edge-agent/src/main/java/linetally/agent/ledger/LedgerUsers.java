package linetally.agent.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;
import linetally.agent.event.Json;
import linetally.agent.support.Words;

/** The API's users. Of a token or a password, only its hash is stored. */
public interface LedgerUsers {
  /** What a user may do. In the console, each may do what those before it may. */
  enum Role {
    /** Records and reads events. */
    @JsonProperty("PRODUCER")
    PRODUCER,
    /** Reads everything. */
    @JsonProperty("VIEWER")
    VIEWER,
    /** Reads everything, and decides. */
    @JsonProperty("REVIEWER")
    REVIEWER,
    /** Whoever can read the data folder: does everything. It is not stored, and cannot be given. */
    @JsonProperty("OWNER")
    OWNER
  }

  /** A user, as stored. The hash of a password that was never set is empty. */
  record User(String name, Role role, String tokenHash, String passwordHash, Instant added) {
    /** What may be shown of it. */
    public ObjectNode json() {
      ObjectNode json = Json.object().put("name", name).put("role", Words.of(role));
      return json.put("added_at", added.toString());
    }

    @Override
    public String toString() {
      return name;
    }
  }

  /** Returns false if the name is taken. */
  boolean add(User user);

  /** Returns false if there is no such user. */
  boolean remove(String name);

  /** Returns false if there is no such user. */
  boolean setPassword(String name, String hash);

  List<User> all();
}

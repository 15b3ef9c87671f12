package linetally.agent.ledger.derby;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import linetally.agent.event.Json;
import linetally.agent.support.Words;

/** The API's users. Of a token or a password, only its hash is stored. */
public final class UserTable {
  private final LedgerThread thread;

  /** What a user may do. In the console, each may do what those before it may. */
  public enum Role {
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
  public record User(String name, Role role, String tokenHash, String passwordHash, Instant added) {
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

  UserTable(LedgerThread thread) {
    this.thread = thread;
  }

  /** Returns false if the name is taken. */
  public boolean add(User user) {
    String insert =
        "INSERT INTO api_user (name, user_role, token_hash, password, added_at) VALUES (?, ?, ?, ?,"
            + " ?)";
    String role = StoredForm.name(user.role());
    return thread.insert(
        insert,
        user.name(),
        role,
        user.tokenHash(),
        user.passwordHash(),
        user.added().toEpochMilli());
  }

  /** Returns false if there is no such user. */
  public boolean remove(String name) {
    return thread.update("DELETE FROM api_user WHERE name = ?", name) > 0;
  }

  /** Returns false if there is no such user. */
  public boolean setPassword(String name, String hash) {
    return thread.update("UPDATE api_user SET password = ? WHERE name = ?", hash, name) > 0;
  }

  public List<User> all() {
    String query =
        "SELECT name, user_role, token_hash, password, added_at FROM api_user --DERBY-PROPERTIES"
            + " index=null\n"
            + " ORDER BY name";
    return thread.list(1, query, Integer.MAX_VALUE, UserTable::read);
  }

  private static User read(ResultSet row) throws SQLException {
    Role role = StoredForm.constant(Role.class, row.getString(2));
    Instant added = Instant.ofEpochMilli(row.getLong(5));
    return new User(row.getString(1), role, row.getString(3), row.getString(4), added);
  }
}

package linetally.agent.ledger.derby;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;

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
    return thread.run(
        1,
        sql ->
            sql.insert(
                "INSERT INTO api_user (name, user_role, token_hash, password, added_at) VALUES (?,"
                    + " ?, ?, ?, ?)",
                user.name(),
                StoredForm.name(user.role()),
                user.tokenHash(),
                user.passwordHash(),
                user.added().toEpochMilli()));
  }

  /** Returns false if there is no such user. */
  public boolean remove(String name) {
    return thread.run(1, sql -> sql.update("DELETE FROM api_user WHERE name = ?", name)) > 0;
  }

  /** Returns false if there is no such user. */
  public boolean setPassword(String name, String hash) {
    return thread.run(
            1, sql -> sql.update("UPDATE api_user SET password = ? WHERE name = ?", hash, name))
        > 0;
  }

  public List<User> all() {
    return thread.run(
        1,
        sql ->
            sql.list(
                "SELECT name, user_role, token_hash, added_at, password FROM api_user ORDER BY"
                    + " name",
                Integer.MAX_VALUE,
                row ->
                    new User(
                        row.getString(1),
                        StoredForm.constant(Role.class, row.getString(2)),
                        row.getString(3),
                        row.getString(5),
                        Instant.ofEpochMilli(row.getLong(4)))));
  }
}

package linetally.agent.ledger;

import java.time.Instant;
import java.util.List;

/** The API's users. Of a token, only its hash is stored. */
public final class UserTable {
  private final LedgerThread thread;

  /** What a user may do. */
  public enum Role {
    /** Records and reads events. */
    PRODUCER,
    /** Reads everything. */
    VIEWER,
    /** Reads everything, and decides. */
    REVIEWER,
    /** Whoever can read the data folder: does everything. It is not stored, and cannot be given. */
    OWNER
  }

  /** A user, as stored. */
  public record User(String name, Role role, String tokenHash, Instant added) {}

  UserTable(LedgerThread thread) {
    this.thread = thread;
  }

  /** Returns false if the name is taken. */
  public boolean add(User user) {
    return thread.run(
        1,
        sql ->
            sql.insert(
                "INSERT INTO api_user (name, user_role, token_hash, added_at) VALUES (?, ?, ?, ?)",
                user.name(),
                user.role().name(),
                user.tokenHash(),
                user.added().toEpochMilli()));
  }

  /** Returns false if there is no such user. */
  public boolean remove(String name) {
    return thread.run(1, sql -> sql.update("DELETE FROM api_user WHERE name = ?", name)) > 0;
  }

  public List<User> all() {
    return thread.run(
        1,
        sql ->
            sql.list(
                "SELECT name, user_role, token_hash, added_at FROM api_user ORDER BY name",
                Integer.MAX_VALUE,
                row ->
                    new User(
                        row.getString(1),
                        Role.valueOf(row.getString(2)),
                        row.getString(3),
                        Instant.ofEpochMilli(row.getLong(4)))));
  }
}

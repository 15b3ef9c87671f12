package linetally.agent.ledger.derby;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import linetally.agent.ledger.LedgerUsers;

/** {@link LedgerUsers} in Derby. */
final class UserTable implements LedgerUsers {
  private final LedgerThread thread;

  UserTable(LedgerThread thread) {
    this.thread = thread;
  }

  @Override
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

  @Override
  public boolean remove(String name) {
    return thread.update("DELETE FROM api_user WHERE name = ?", name) > 0;
  }

  @Override
  public boolean setPassword(String name, String hash) {
    return thread.update("UPDATE api_user SET password = ? WHERE name = ?", hash, name) > 0;
  }

  @Override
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

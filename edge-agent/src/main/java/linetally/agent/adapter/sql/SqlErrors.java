package linetally.agent.adapter.sql;

import java.sql.SQLException;
import java.util.Set;

/** Tells an error about one row's values from a fault of the database. Its wording never counts. */
final class SqlErrors {
  /**
   * SQL Server's driver gives most of these no telling SQLSTATE: conversions, overflows, a division
   * by zero, constraints, truncation, and a key or a row that is too large.
   */
  private static final Set<Integer> OF_A_VALUE =
      Set.of(
          220, 232, 235, 241, 242, 244, 245, 248, 293, 295, 511, 515, 547, 1946, 2601, 2627, 2628,
          8114, 8115, 8134, 8152, 8169, 9803);

  /** From here on, the number is that of a trigger's own refusal. */
  private static final int OWN = 50_000;

  private SqlErrors() {}

  /** A value that does not fit its column. */
  static boolean isOfAValue(SQLException error, SqlDatabase database) {
    return String.valueOf(error.getSQLState()).startsWith("22")
        || (database.isSqlServer() && OF_A_VALUE.contains(error.getErrorCode()));
  }

  /** That, or a constraint, a limit or a trigger that refuses the row. */
  static boolean isOfARow(SQLException error, SqlDatabase database) {
    return isOfAValue(error, database)
        || String.valueOf(error.getSQLState()).matches("(23|54|P0).*")
        || (database.isSqlServer() && error.getErrorCode() >= OWN);
  }
}

package linetally.agent.adapter.sql;

import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;
import linetally.agent.support.Failures;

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

  /** Cut short, the wrong type, a check, and a row that is too large. */
  private static final Set<Integer> OF_A_VALUE_IN_MARIADB = Set.of(1118, 1265, 1366, 3819);

  /** From here on, the number is that of a trigger's own refusal. */
  private static final int OWN = 50_000;

  /** More than one row for a variable, and a procedure's own SIGNAL. */
  private static final Set<Integer> OF_A_PROCEDURE_IN_MARIADB = Set.of(1172, 1643, 1644);

  /** A state of any other class is a procedure's own. */
  private static final Pattern CLASSES_OF_POSTGRES =
      Pattern.compile("0[0-9ABFLPZ]|10|2[0-8BDF]|3[489BDF]|4[024]|5[34578]|72|F0|H[VY]|P0|XX");

  private SqlErrors() {}

  /** A value that does not fit its column. */
  static boolean isOfAValue(SQLException error, SqlDatabase database) {
    return String.valueOf(error.getSQLState()).startsWith("22")
        || (database.isSqlServer() && OF_A_VALUE.contains(error.getErrorCode()))
        || (database.isMariaDb() && OF_A_VALUE_IN_MARIADB.contains(error.getErrorCode()));
  }

  /** That, or a constraint, a limit or a trigger that refuses the row. */
  static boolean isOfARow(SQLException error, SqlDatabase database) {
    return isOfAValue(error, database)
        || String.valueOf(error.getSQLState()).matches("(21|23|44|45|54|P0).*")
        || (database.isSqlServer() && error.getErrorCode() >= OWN)
        || (database.isMariaDb() && OF_A_PROCEDURE_IN_MARIADB.contains(error.getErrorCode()))
        || (database.isPostgres()
            && error.getSQLState() != null
            && !CLASSES_OF_POSTGRES.matcher(error.getSQLState()).lookingAt());
  }

  static boolean isConstraint(SQLException error) {
    return String.valueOf(error.getSQLState()).startsWith("23");
  }

  static boolean isNoSuchTable(SQLException error) {
    return Set.of("42P01", "42S02", "42X05", "S0002").contains(String.valueOf(error.getSQLState()));
  }

  /**
   * A deadlock, or a lock that was not given in time. The same transaction can work a moment later.
   */
  static boolean isPassing(SQLException error) {
    return String.valueOf(error.getSQLState()).matches("40.*|55P03")
        || error.getErrorCode() == 1205;
  }

  /** The database's own words. A batch's error would quote the whole statement. */
  static String words(SQLException error) {
    return Failures.describe(
            error instanceof BatchUpdateException && error.getNextException() != null
                ? error.getNextException()
                : error)
        .replaceFirst("^\\(conn=\\d+\\) ", "");
  }

  /**
   * A right that the user lacks. MariaDB says the same of a table that the user could not see if it
   * were there.
   */
  static boolean isNotAllowed(SQLException error) {
    return String.valueOf(error.getSQLState()).matches("4250[012]")
        || Set.of(229, 262, 1044, 1142).contains(error.getErrorCode());
  }
}

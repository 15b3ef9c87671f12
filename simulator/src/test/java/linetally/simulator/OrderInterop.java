package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No statement overwrites a newer value with an older one, and no route takes another's booking.
 */
class OrderInterop extends MesScenario {
  private static final String SETTING =
      "statement: 'UPDATE booking SET pieces = :pieces WHERE serial = :serial', " + VALUES;
  private static final String NO_ANSWER =
      "PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(1);";
  private static final String UNCLEAR = "RAISE EXCEPTION USING ERRCODE = '53200';";

  @Test
  void aLaterValueWaitsBehindOneWhoseRowIsLocked() throws Exception {
    mes.sql(
        "ALTER TABLE booking ADD PRIMARY KEY (serial)",
        "INSERT INTO booking VALUES ('A', 0), ('B', 0)");

    // MariaDB waits at least a second for a lock.
    site =
        new EmbeddedAgent(
            folder, Mes.route(mes.connection(), SETTING).replace("send-timeout: 1s, ", ""));
    try (Connection other = mes.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute("UPDATE booking SET pieces = 9 WHERE serial = 'A'");
      site.record("{'serial':'A','quantity':1}");
      site.record("{'serial':'B','quantity':1}");
      site.awaitCounts("ready 1, confirmed 1");
      site.steer("pause");
      site.awaitCounts("ready 1, confirmed 1");
      site.record("{'serial':'A','quantity':2}");
      other.commit();
    }
    site.steer("resume");
    site.awaitCounts("confirmed 3");

    assertThat(mes.sql("SELECT pieces FROM booking ORDER BY serial")).containsExactly("2", "1");
  }

  @Test
  void twoRoutesThatReachOneGuardTableByOtherNamesBookNothing() throws Exception {
    String route =
        "{name: %s, also: %s, target: {type: sql, connection: %1$s, " + Mes.STATEMENT + "}}";
    site =
        new EmbeddedAgent(
            folder,
            "connections: {one: %s, two: %s}\nroutes: [%s, %s]\n"
                .formatted(
                    mes.connection(),
                    mes.connection().replace("127.0.0.1", "localhost"),
                    route.formatted("one", false),
                    route.formatted("two", true)));
    eventually(
        () ->
            assertThat(site.api().get("/v1/status").toString())
                .contains("has the same guard table"));
    site.record("{'serial':'A','quantity':1}");

    eventually(
        () ->
            assertThat(site.api().get("/v1/status").toString())
                .contains("route one has the same", "route two has the same"));
    assertThat(mes.sql("SELECT serial FROM booking")).isEmpty();
  }

  /** Sets a row's value, behind a trigger that does this at each try to set it to 1. */
  private void startSetting(String trouble) throws Exception {
    assumeTrue(kind != Mes.Kind.MARIADB);
    mes.sql(
        "ALTER TABLE booking ADD PRIMARY KEY (serial)",
        "INSERT INTO booking VALUES ('A', 0)",
        "DROP SEQUENCE IF EXISTS tries",
        "CREATE SEQUENCE tries",
        "CREATE OR REPLACE FUNCTION trouble() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS"
            + " $$ BEGIN "
            + trouble
            + " RETURN NEW; END $$",
        "CREATE TRIGGER trouble BEFORE UPDATE ON booking FOR EACH ROW WHEN (NEW.pieces = 1) EXECUTE"
            + " FUNCTION trouble()");
    site = new EmbeddedAgent(folder, Mes.route(mes.connection(), SETTING));
    site.steer("pause");
    for (int value = 1; value <= 3; value++) {
      site.record("{'serial':'A','quantity':" + value + "}");
    }
    site.steer("resume");
  }

  @ParameterizedTest
  @ValueSource(strings = {NO_ANSWER, UNCLEAR})
  void aLaterValueWaitsBehindOneThatFailsForAWhile(String failure) throws Exception {
    startSetting(
        "IF nextval('tries') <= %d THEN %s END IF;"
            .formatted(failure.equals(UNCLEAR) ? 1 : 2, failure));

    site.awaitCounts("confirmed 3");
    assertThat(mes.sql("SELECT pieces FROM booking")).containsExactly("3");
  }

  @ParameterizedTest
  @ValueSource(strings = {NO_ANSWER, UNCLEAR})
  void oneThatFailsForEverIsACaseAndTheLaterOnesForItsRowGoOn(String failure) throws Exception {
    startSetting(failure);

    eventually(() -> assertThat(site.cases()).hasSize(1));
    eventually(() -> assertThat(site.counts()).contains("confirmed 2"));
    assertThat(mes.sql("SELECT pieces FROM booking")).containsExactly("3");
  }

  @Test
  void twoLockedRowsHoldOnlyTheirOwnParts() throws Exception {
    mes.sql(
        "ALTER TABLE booking ADD PRIMARY KEY (serial)",
        "INSERT INTO booking VALUES ('A', 0), ('B', 0), ('C', 0)");
    site =
        new EmbeddedAgent(
            folder, Mes.route(mes.connection(), SETTING).replace("send-timeout: 1s, ", ""));
    try (Connection one = mes.connect();
        Connection two = mes.connect();
        Statement first = one.createStatement();
        Statement second = two.createStatement()) {
      one.setAutoCommit(false);
      two.setAutoCommit(false);
      first.execute("UPDATE booking SET pieces = 99 WHERE serial = 'A'");
      second.execute("UPDATE booking SET pieces = 99 WHERE serial = 'B'");
      for (int value = 1; value <= 4; value++) {
        for (String row : List.of("A", "B", "C")) {
          site.record("{'serial':'%s','quantity':%d}".formatted(row, value));
        }
      }
      site.awaitCounts("ready 8, confirmed 4");
      two.commit();
      site.awaitCounts("ready 4, confirmed 8");
      one.commit();
    }
    site.steer("retry");

    site.awaitCounts("confirmed 12");
    assertThat(mes.sql("SELECT pieces FROM booking")).containsExactly("4", "4", "4");
  }
}

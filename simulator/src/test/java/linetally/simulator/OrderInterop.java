package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

/**
 * No statement overwrites a newer value with an older one, and no route takes another's booking.
 */
class OrderInterop extends MesScenario {
  @Test
  void aLaterValueWaitsBehindOneWhoseRowIsLocked() throws Exception {
    mes.sql(
        "ALTER TABLE booking ADD PRIMARY KEY (serial)",
        "INSERT INTO booking VALUES ('A', 0), ('B', 0)");
    String target = "statement: 'UPDATE booking SET pieces = :pieces WHERE serial = :serial', ";
    // MariaDB waits at least a second for a lock.
    site =
        new EmbeddedAgent(
            folder, Mes.route(mes.connection(), target + VALUES).replace("send-timeout: 1s, ", ""));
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
}

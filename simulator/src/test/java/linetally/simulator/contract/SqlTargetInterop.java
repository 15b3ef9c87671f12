package linetally.simulator.contract;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.Postgres;
import linetally.simulator.rig.Service;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The contract of targets for {@code sql}, against PostgreSQL. It has no guard, which would hide a
 * repeat.
 */
@ParameterizedClass
@ValueSource(strings = "sql")
class SqlTargetInterop extends TargetContract {
  @TempDir static Path server;
  private static int port;
  private static Service postgres;

  @BeforeAll
  static void startDatabase() throws IOException {
    port = Ports.free();
    postgres = Postgres.start(server, port);
  }

  @AfterAll
  static void stopDatabase() {
    postgres.stop();
    postgres.close();
  }

  @Override
  void startPlant(String kind) throws IOException {
    super.startPlant(kind);
    try (Connection connection = Postgres.connect(port);
        Statement statement = connection.createStatement()) {
      statement.execute(
          "DROP TABLE IF EXISTS booking; CREATE TABLE booking (n serial, part text, serial text)");
    } catch (SQLException e) {
      throw new IOException(e);
    }
    connections =
        "db: {type: sql, user: postgres, url: 'jdbc:postgresql://127.0.0.1:%d/postgres?prepareThreshold=0'}"
            .formatted(plant.relayToDatabase(port));
  }

  @Override
  List<String> stored() throws SQLException {
    try (Connection connection = Postgres.connect(port);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT part FROM booking ORDER BY n")) {
      List<String> parts = new ArrayList<>();
      while (rows.next()) {
        parts.add(rows.getString(1));
      }
      return parts;
    }
  }
}

package linetally.simulator.drill;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.Plant;
import linetally.simulator.plant.Ports;
import linetally.simulator.plant.Write;
import linetally.simulator.rig.Postgres;
import linetally.simulator.rig.Service;
import org.jspecify.annotations.Nullable;

/**
 * The PostgreSQL of the drill's SQL rows. Each row has a schema, with a table that has no id and no
 * key.
 */
final class DrillDatabase implements AutoCloseable {
  private final Path folder;
  private final int port = Ports.free();
  private @Nullable Service server;

  DrillDatabase(Path folder) throws IOException {
    this.folder = folder;
  }

  /** Makes the row's table, and returns a URL that leads there through its plant's faults. */
  String url(DrillRow row, Plant plant) throws IOException {
    server = server == null ? Postgres.start(folder, port) : server;
    try (Connection connection = Postgres.connect(port);
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE SCHEMA %s; CREATE TABLE %1$s.booking (serial text, pieces int)"
              .formatted(row.name()));
    } catch (SQLException e) {
      throw new IOException(e);
    }
    return "jdbc:postgresql://127.0.0.1:%d/postgres?user=postgres&prepareThreshold=0&currentSchema=%s"
        .formatted(plant.relayToDatabase(port), row.name());
  }

  /**
   * Puts the table's rows into the plant's store, which is the drill's judge.
   *
   * @param made the parts' ids, in the order of their serials
   */
  void copyTo(Plant plant, DrillRow row, List<String> made) throws IOException {
    try (Connection connection = Postgres.connect(port);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT serial FROM " + row.name() + ".booking")) {
      while (rows.next()) {
        plant
            .store()
            .add(
                new Write(
                    made.get(Integer.parseInt(rows.getString(1).substring(2))),
                    Jsons.object(),
                    ""));
      }
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    if (server != null) {
      server.stop();
      server.close();
    }
  }
}

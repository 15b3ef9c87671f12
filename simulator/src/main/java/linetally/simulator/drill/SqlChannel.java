package linetally.simulator.drill;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Inserts a batch in one transaction. */
final class SqlChannel implements Channel {
  private final Connection connection;

  SqlChannel(String url) throws SQLException {
    connection = DriverManager.getConnection(url + "&loginTimeout=5");
    connection.setNetworkTimeout(Runnable::run, (int) DrillRow.SEND_TIMEOUT);
    connection.setAutoCommit(false);
  }

  @Override
  public List<JsonNode> send(List<JsonNode> events) {
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO booking (serial, pieces) VALUES (?, ?)")) {
      for (JsonNode event : events) {
        insert.setString(1, event.at("/data/serial").asText());
        insert.setInt(2, event.at("/data/quantity").asInt());
        insert.addBatch();
      }
      insert.executeBatch();
      connection.commit();
      return List.of();
    } catch (SQLException e) {
      return events;
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(SqlChannel.class).debug("Closing failed", e);
    }
  }
}

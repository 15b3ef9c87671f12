package linetally.agent.adapter.spi;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import linetally.agent.support.settings.Expiry;
import linetally.agent.support.settings.Section;

/** A connection's settings. */
public interface ConnectionSettings {
  /** Which server it is. It may hold a secret. */
  String address();

  /**
   * Connects and logs in, within a deadline, and writes nothing.
   *
   * @return its clock, if it tells
   * @throws IOException with a sentence that says what to check
   */
  Optional<Instant> reach(SharedConnections shared) throws IOException;

  /**
   * One of a server's nodes.
   *
   * @param level 0 for the first that are listed
   * @param id as the settings write it
   * @param value missing if it has none
   */
  record Node(int level, String name, String id, String type, String rights, JsonNode value) {}

  /**
   * Some nodes, each before those below it.
   *
   * @param whole false if a limit has left some out
   */
  record Listing(List<Node> nodes, boolean whole) {}

  /**
   * Lists the nodes below one, once the connection has been reached. It writes nothing.
   *
   * @param node empty for the top
   */
  default Listing browse(SharedConnections shared, String node, int depth) throws IOException {
    throw new IOException(
        "Only an OPC UA connection has nodes to browse. For messages and files, use preview.");
  }

  /** The id for the settings, if a text is one that holds only until the server restarts. */
  default Optional<String> lastingId(SharedConnections shared, String node) throws IOException {
    return Optional.empty();
  }

  /** The certificates that the connection depends on, as far as this PC holds them. */
  default List<Expiry> expiries() throws IOException {
    return List.of();
  }

  /** Reads a source's {@code total}, which names this connection. */
  default TotalSettings total(Section block) {
    throw block.wrong("needs a connection to a PLC, of type opcua");
  }
}

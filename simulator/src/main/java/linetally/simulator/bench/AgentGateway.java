package linetally.simulator.bench;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import linetally.simulator.plant.Background;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Wait;

/** The packaged agent. It has finished with an event once that is on disk and confirmed. */
final class AgentGateway extends Gateway {
  final AgentProcess agent;
  private final String token;

  AgentGateway(Path launcher, Line line, String route) throws IOException {
    super(line);
    agent = new AgentProcess(launcher, line.folder.path(), route);
    token = agent.output("user", "add", "load", "--role", "producer").strip();
  }

  /** Starts it, and waits until its route sends. */
  AgentGateway start() throws IOException {
    agent.start();
    Wait.until(
        "the route to run",
        Duration.ofMinutes(2),
        () -> agent.status().at("/routes/0/condition").asText().equals("running"));
    return this;
  }

  @Override
  Service service() {
    return agent.service();
  }

  @Override
  Load load() {
    return new Load(URI.create(agent.url()), token, line.made);
  }

  @Override
  boolean done() throws IOException {
    return agent.status().at("/counts/confirmed").asInt() == line.made.get();
  }

  /** Waits until the store has not been asked for some seconds, so that the rechecks are over. */
  void awaitSilence(int seconds) throws IOException {
    for (long asked = -1;
        asked != line.plant.store().lookups();
        Background.pause(seconds * 1_000L)) {
      asked = line.plant.store().lookups();
    }
  }

  /** The size of the tables and indexes. The agent must have stopped. */
  long ledgerBytes() throws IOException {
    try (Stream<Path> files = Files.list(line.folder.path().resolve("data/ledger/seg0"))) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }
}

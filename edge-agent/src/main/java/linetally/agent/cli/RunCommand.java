package linetally.agent.cli;

import java.io.IOException;
import linetally.agent.config.Agent;
import linetally.agent.config.Configuration;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.upkeep.Systemd;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

@Command(name = "run", description = "Runs the service.")
final class RunCommand extends Configured {
  private static final Logger LOG = LoggerFactory.getLogger(RunCommand.class);

  @Override
  public Integer call() throws IOException {
    Configuration configuration = new Configuration(file());
    Agent agent = Agent.start(configuration);
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  Systemd.stopping();
                  agent.close();
                  LOG.info("Stopped.");
                  // The JVM would report an orderly stop on SIGTERM as a failure.
                  Runtime.getRuntime().halt(agent.failure().isDone() ? 1 : 0);
                },
                "stop"));
    LOG.info("Agent {} is ready, and listens on {}", configuration.home().agent(), agent.url());
    Systemd.ready(agent::progressed);
    Throwable failure = agent.failure().join();
    if (failure instanceof LedgerFault) {
      LOG.error("Stopping. {}", failure.getMessage());
    } else {
      LOG.error(
          "Stopping after a fault in the agent. A new start goes on from the ledger.", failure);
    }
    Runtime.getRuntime().halt(1);
    return 1;
  }
}

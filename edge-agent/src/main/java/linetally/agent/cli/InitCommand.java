package linetally.agent.cli;

import java.io.IOException;
import linetally.agent.app.Adapters;
import linetally.agent.app.config.AgentSettings;
import linetally.agent.ledger.derby.DerbyLedger;
import picocli.CommandLine.Command;

@Command(name = "init", description = "Creates the ledger. Give it once, on a new PC.")
final class InitCommand extends Configured {
  @Override
  public Integer call() throws IOException {
    AgentSettings settings = settings();
    DerbyLedger.create(settings.data(), settings.site());
    // Made now, so that it can be given to the PLCs before the first start.
    Adapters.certificates(settings).own();
    println("Created the ledger of site " + settings.site() + " in " + settings.data() + ".");
    println("Next, check the configuration with: edge-agent check");
    return 0;
  }
}

package linetally.agent.cli;

import linetally.agent.config.Home;
import linetally.agent.ledger.Ledger;
import picocli.CommandLine.Command;

@Command(name = "init", description = "Creates the ledger. Give it once, on a new PC.")
final class InitCommand extends Configured {
  @Override
  public Integer call() {
    Home home = home();
    Ledger.create(home.data(), home.site());
    out().println("Created the ledger of site " + home.site() + " in " + home.data() + ".");
    return 0;
  }
}

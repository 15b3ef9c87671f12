package linetally.agent.cli;

import java.io.IOException;
import linetally.agent.config.Home;
import linetally.agent.ledger.Ledger;
import picocli.CommandLine.Command;

@Command(name = "init", description = "Creates the ledger. Give it once, on a new PC.")
final class InitCommand extends Configured {
  @Override
  public Integer call() throws IOException {
    Home home = home();
    Ledger.create(home.data(), home.site());
    // Made now, so that it can be given to the PLCs before the first start.
    home.certificates().own();
    out().println("Created the ledger of site " + home.site() + " in " + home.data() + ".");
    return 0;
  }
}

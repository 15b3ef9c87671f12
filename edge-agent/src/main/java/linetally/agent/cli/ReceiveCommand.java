package linetally.agent.cli;

import java.io.IOException;
import linetally.agent.app.ReceiverService;
import linetally.agent.app.ReceiverSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "receive",
    description = "Runs the deduplicating receiver, from MQTT into a database. It needs no ledger.")
final class ReceiveCommand extends ServiceCommand {
  @Option(names = "--ddl", description = "Only prints the statements that create its tables.")
  private boolean ddl;

  @Override
  public Integer call() throws IOException {
    ReceiverSettings settings = ReceiverSettings.read(file().read());
    if (ddl) {
      println(settings.schema().ddl());
      return 0;
    }
    String ask =
        "-- The receiver may not create its tables. It starts once an administrator has run"
            + " this:\n";
    return serve(
        "The receiver", new ReceiverService(settings, statements -> println(ask + statements)));
  }
}

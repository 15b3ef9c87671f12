package linetally.simulator.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. Exit 0 is success, 1 a failed run, and 2 wrong usage. */
@Command(
    name = "plc-simulator",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = CommandLine.ScopeType.INHERIT,
    showDefaultValues = true,
    description = "A simulated plant, with faults, to test an agent's set-up against.",
    subcommands = {
      RunCommand.class,
      FaultCommand.class,
      MakeCommand.class,
      DemoCommand.class,
      DrillCommand.class,
      BenchCommand.class,
      DrillCommand.Gateways.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Main())
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  if (!(failure instanceof IOException)) {
                    throw failure;
                  }
                  command.getErr().println(failure.getMessage());
                  return 1;
                })
            .execute(arguments));
  }

  /** The version in the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "plc-simulator "
            + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
      };
    }
  }
}

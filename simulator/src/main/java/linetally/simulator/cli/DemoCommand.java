package linetally.simulator.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import linetally.simulator.demo.Demo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description =
        "Makes parts over MQTT and OPC UA, loses replies and requests, kills the agent, and counts"
            + " from the store.")
final class DemoCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private AgentOption agent = new AgentOption();

  @Option(
      names = "--keep",
      description = "Then stays up with a running line, and prints a sign-in for the console.")
  private boolean keep;

  @Override
  public Integer call() throws IOException {
    return Demo.run(agent.launcher(), keep, spec.commandLine().getOut()) ? 0 : 1;
  }
}

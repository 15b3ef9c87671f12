package linetally.agent.cli;

import static linetally.agent.cli.AgentClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import linetally.agent.event.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "route",
    description = "Holds or frees a route.",
    subcommands = {RouteCommand.Pause.class, RouteCommand.Resume.class, RouteCommand.Retry.class})
final class RouteCommand {
  abstract static class Steer extends Reporting {
    @Parameters(paramLabel = "NAME")
    private String name;

    int steer(String verb, String result) throws IOException {
      try (AgentClient agent = AgentClient.running(settings())) {
        JsonNode route = agent.post(path("/v1/routes/%s/%s", name, verb), Json.object());
        return report(route, route.path("message").asText("Route " + name + " " + result));
      }
    }
  }

  @Command(
      name = "pause",
      description = "Stops a route's sends, also across restarts. Recording and lookups go on.")
  static final class Pause extends Steer {
    @Override
    public Integer call() throws IOException {
      return steer("pause", "is paused. Its events wait until it is resumed.");
    }
  }

  @Command(
      name = "resume",
      description = "Ends a pause or, if there is none, the incidents that wait for a person.")
  static final class Resume extends Steer {
    @Override
    public Integer call() throws IOException {
      return steer("resume", "is resumed.");
    }
  }

  @Command(
      name = "retry",
      description = "Tries the target and the store at once, and changes nothing else.")
  static final class Retry extends Steer {
    @Override
    public Integer call() throws IOException {
      return steer(
          "retry", "tries its target and its store now. See the result with: edge-agent status");
    }
  }
}

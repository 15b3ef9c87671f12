package linetally.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static linetally.agent.cli.AgentClient.path;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.io.ByteStreams;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Set;
import linetally.agent.event.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "user",
    description = "The API's users. It works whether or not the agent runs.",
    subcommands = {
      UserCommand.Add.class,
      UserCommand.All.class,
      UserCommand.Password.class,
      UserCommand.Remove.class
    })
final class UserCommand {
  @Command(
      name = "add",
      description = "Adds a user, and prints the token. It is shown only this once.")
  static final class Add extends Reporting {
    @Parameters(paramLabel = "NAME")
    private String name;

    @Option(
        names = "--role",
        required = true,
        paramLabel = "ROLE",
        description = "producer, viewer or reviewer.")
    private String role = "";

    @Override
    public Integer call() throws IOException {
      if (!Set.of("producer", "viewer", "reviewer").contains(Ascii.toLowerCase(role))) {
        throw usage("--role must be producer, viewer or reviewer.");
      }
      try (AgentClient agent = AgentClient.anyway(settings())) {
        JsonNode user = agent.post("/v1/users", Json.object().put("name", name).put("role", role));
        return report(user, user.path("token").asText());
      }
    }
  }

  @Command(
      name = "password",
      description =
          "Sets a user's password for the console. It asks for it, or reads a line of standard"
              + " input.")
  static final class Password extends Reporting {
    @Parameters(paramLabel = "NAME")
    private String name;

    @Override
    public Integer call() throws IOException {
      String password = ask();
      try (AgentClient agent = AgentClient.anyway(settings())) {
        JsonNode body = Json.object().put("password", password);
        JsonNode user = agent.post(path("/v1/users/%s/password", name), body);
        return report(user, "Set the password of " + name + ".");
      }
    }

    @SuppressWarnings("SystemConsoleNull")
    private static String ask() throws IOException {
      java.io.Console terminal = System.console();
      if (terminal == null) {
        return requireNonNullElse(
            new BufferedReader(new InputStreamReader(ByteStreams.limit(System.in, 1_024), UTF_8))
                .readLine(),
            "");
      }
      char[] first = terminal.readPassword("New password: ");
      if (first == null || !Arrays.equals(first, terminal.readPassword("Again: "))) {
        throw new IOException("The two passwords differ. Nothing was changed.");
      }
      return new String(first);
    }
  }

  @Command(name = "list", description = "Lists the users.")
  static final class All extends Reporting {
    @Override
    public Integer call() throws IOException {
      try (AgentClient agent = AgentClient.anyway(settings())) {
        JsonNode users = agent.get("/v1/users");
        Table table = new Table("name", "role", "added");
        table.rows(users.path("users"), "name", "role", "added_at");
        return report(users, () -> table.print(out()));
      }
    }
  }

  @Command(name = "remove", description = "Removes a user. The token stops working at once.")
  static final class Remove extends Reporting {
    @Parameters(paramLabel = "NAME")
    private String name;

    @Override
    public Integer call() throws IOException {
      try (AgentClient agent = AgentClient.anyway(settings())) {
        JsonNode user = agent.call("DELETE", path("/v1/users/%s", name), new byte[0]);
        return report(user, "Removed user " + name + ".");
      }
    }
  }
}

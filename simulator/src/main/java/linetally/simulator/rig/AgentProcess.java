package linetally.simulator.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import linetally.simulator.plant.Ports;
import org.jspecify.annotations.Nullable;

/** The real agent, driven as a user drives it: by its launcher and its API. */
public final class AgentProcess implements AutoCloseable {
  /** A command's exit status and what it printed. */
  public record Result(int status, String out, String err) {}

  private final Path launcher;
  private final Path folder;
  private final Path config;
  private final String url;
  private final Service service;
  private @Nullable Http producer;
  private @Nullable Http reviewer;

  /**
   * Writes the configuration, and creates the ledger.
   *
   * @param plant the configuration's {@code connections} and {@code routes}
   */
  public AgentProcess(Path launcher, Path folder, String plant) throws IOException {
    this.launcher = launcher;
    this.folder = folder;
    this.config = folder.resolve("agent.yaml");
    int port = Ports.free();
    this.url = "http://127.0.0.1:" + port;
    Files.writeString(
        config,
        "site: ulm\nagent: line3-pc1\ndata: data\nhttp: {listen: \"127.0.0.1:"
            + port
            + "\"}\n"
            + plant);
    Http anyone = new Http(url, "");
    this.service =
        new Service(
            List.of(launcher.toString(), "run", "--config", config.toString()),
            folder.resolve("agent.log"),
            () -> anyone.answers("/healthz"));
    output("init");
  }

  /** The launcher beside this simulator in a checkout, or on the PATH. */
  public static Path findLauncher() throws IOException {
    Path own =
        Path.of(
            URI.create(
                AgentProcess.class.getProtectionDomain().getCodeSource().getLocation().toString()));
    Stream<Path> nearby =
        Stream.iterate(own, Objects::nonNull, Path::getParent)
            .limit(6)
            .map(parent -> parent.resolve("edge-agent/target/edge-agent/bin"));
    Stream<Path> onPath =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getenv().getOrDefault("PATH", ""))
            .map(Path::of);
    return Stream.concat(nearby, onPath)
        .map(bin -> bin.resolve("edge-agent"))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    "The edge-agent launcher was not found. Build it with \"mvn package\", or name"
                        + " it with --agent."));
  }

  public void start() throws IOException {
    service.start();
    if (producer == null) {
      producer = new Http(url, output("user", "add", "line", "--role", "producer").strip());
      reviewer = new Http(url, output("user", "add", "lead", "--role", "reviewer").strip());
    }
  }

  public Result command(String... arguments) throws IOException {
    return commandWith("", arguments);
  }

  /** Gives a command with a short text on its standard input. */
  public Result commandWith(String input, String... arguments) throws IOException {
    Path out = folder.resolve("command.out");
    Path err = folder.resolve("command.err");
    List<String> command =
        Stream.of(
                Stream.of(launcher.toString()),
                Stream.of(arguments),
                Stream.of("--config", config.toString()))
            .flatMap(part -> part)
            .toList();
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      try (OutputStream in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      Wait.until("edge-agent " + arguments[0], Duration.ofMinutes(5), () -> !process.isAlive());
    } finally {
      process.destroyForcibly();
    }
    return new Result(
        process.onExit().join().exitValue(), Files.readString(out), Files.readString(err));
  }

  /** What a command prints, if it succeeds. */
  public String output(String... arguments) throws IOException {
    Result result = command(arguments);
    if (result.status() != 0) {
      throw new IOException("edge-agent " + arguments[0] + " failed: " + result.err().strip());
    }
    return result.out();
  }

  public String url() {
    return url;
  }

  /** Sets a user's password for the console. */
  public void setPassword(String user, String password) throws IOException {
    Result result = commandWith(password + "\n", "user", "password", user);
    if (result.status() != 0) {
      throw new IOException("edge-agent user password failed: " + result.err().strip());
    }
  }

  public Service service() {
    return service;
  }

  public Http producer() {
    return requireNonNull(producer);
  }

  public Http reviewer() {
    return requireNonNull(reviewer);
  }

  /** The open cases' reasons, by action id. */
  public static Map<String, String> cases(Http api) throws IOException {
    Map<String, String> all = new LinkedHashMap<>();
    for (String next = "0"; next != null; ) {
      JsonNode page = api.get("/v1/cases?limit=1000&after=" + next);
      page.path("cases")
          .forEach(held -> all.put(held.path("action_id").asText(), held.path("reason").asText()));
      next = page.path("next").textValue();
    }
    return all;
  }

  /** How many events are on their way: neither settled nor cases. */
  public static long moving(JsonNode counts) {
    return Stream.of("ready", "sending", "accepted", "unknown")
        .mapToLong(state -> counts.path(state).asLong())
        .sum();
  }

  @Override
  public void close() {
    service.close();
  }

  public JsonNode status() throws IOException {
    return reviewer().get("/v1/status");
  }
}

package linetally.simulator.rig;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A program that runs as a child process, and never outlives this one. */
public final class Service implements AutoCloseable {
  private final ProcessBuilder builder;
  private final Path log;
  private final Wait.Condition ready;
  private final Thread hook = new Thread(this::end);
  private @Nullable Process process;
  private boolean ended;

  public Service(List<String> command, Path log, Wait.Condition ready) {
    this.builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    this.log = log;
    this.ready = ready;
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** The command that runs this simulator again. */
  public static List<String> simulator(String... arguments) {
    return Stream.concat(
            Stream.of(
                Path.of(System.getProperty("java.home", ""), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xmx512m",
                "-cp",
                System.getProperty("java.class.path", ""),
                "linetally.simulator.cli.Main"),
            Stream.of(arguments))
        .toList();
  }

  public Map<String, String> environment() {
    return builder.environment();
  }

  public synchronized Service launch() throws IOException {
    if (ended) {
      throw new IOException("Stopped.");
    }
    process = builder.start();
    return this;
  }

  public void awaitReady() throws IOException {
    Wait.until(
        builder.command().get(0) + " to start",
        Duration.ofSeconds(90),
        () -> {
          if (!process().isAlive()) {
            throw new IOException(
                builder.command().get(0)
                    + " stopped with status "
                    + process().exitValue()
                    + ":\n"
                    + log());
          }
          return ready.holds();
        });
  }

  public void start() throws IOException {
    launch().awaitReady();
  }

  public synchronized Process process() {
    return requireNonNull(process);
  }

  public String log() throws IOException {
    return Files.readString(log);
  }

  /** SIGKILL, as {@code kill -9}. */
  public synchronized void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  /** SIGTERM. Returns the exit status. */
  public int stop() {
    process().destroy();
    return process().onExit().orTimeout(90, SECONDS).join().exitValue();
  }

  private synchronized void end() {
    ended = true;
    kill();
  }

  @Override
  public void close() {
    end();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException e) {
      LoggerFactory.getLogger(Service.class).debug("The process is ending already", e);
    }
  }
}

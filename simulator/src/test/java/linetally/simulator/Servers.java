package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import linetally.simulator.rig.Mosquitto;
import linetally.simulator.rig.Postgres;
import linetally.simulator.rig.Service;

/** Servers that this project did not write, each on a free loopback port. */
final class Servers {
  static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private Servers() {}

  /** Runs a program that must succeed, and returns all that it printed. */
  static String run(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    process.getOutputStream().close();
    CompletableFuture<Process> ended =
        process
            .onExit()
            .orTimeout(3, TimeUnit.MINUTES)
            .whenComplete(
                (same, late) -> {
                  if (late != null) {
                    process.destroyForcibly();
                  }
                });
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(ended.join().exitValue()).as("%s: %s", List.of(command), printed).isZero();
    return printed;
  }

  /**
   * It takes any topic under {@code ulm/}, denies the others, and refuses messages over 2,000
   * bytes.
   */
  static Service mosquitto(Path folder, int port) throws IOException {
    Path rules = Files.writeString(folder.resolve("acl"), "topic readwrite ulm/#\n");
    return Mosquitto.start(
        folder,
        port,
        "allow_anonymous true\nacl_file "
            + rules
            + "\nmax_packet_size 2000\nmax_queued_messages 100000\n");
  }

  /** Its user {@code root} needs no password, and it has the database {@code mes}. */
  static Service mariadb(Path folder, int port) throws IOException {
    Path first =
        Files.writeString(
            folder.resolve("mariadb.sql"),
            "CREATE DATABASE IF NOT EXISTS mes CHARACTER SET utf8mb4;\n");
    String script =
        "own=\"--no-defaults --datadir=$0/mariadb --user=$(id -un) --innodb-log-file-size=16M\"; {"
            + " [ -e \"$0/mariadb\" ] || mariadb-install-db $own"
            + " --auth-root-authentication-method=normal --skip-test-db; } && exec"
            + " /usr/sbin/mariadbd $own --bind-address=127.0.0.1 --port=$1"
            + " --socket=\"$0/mariadb.sock\" --init-file=\"$2\" --default-time-zone=+02:00";
    Service service =
        new Service(
            List.of("sh", "-c", script, folder.toString(), "" + port, first.toString()),
            folder.resolve("mariadb.log"),
            () -> {
              try (Connection connection =
                  DriverManager.getConnection(
                      "jdbc:mariadb://127.0.0.1:" + port + "/mes", "root", "")) {
                return connection.isValid(5);
              } catch (SQLException e) {
                return false;
              }
            });
    service.start();
    return service;
  }

  /**
   * Ends PostgreSQL and its helper processes. With QUIT that is as abrupt as a crash, and with INT
   * in order.
   */
  static void end(Service postgres, String signal) throws IOException {
    run("sh", "-c", "kill -" + signal + " " + postgres.process().pid());
    postgres.process().onExit().orTimeout(60, SECONDS).join();
  }

  /** Runs statements as the administrator, and returns the first value of a query. */
  static String sql(int port, String text) throws SQLException {
    try (Connection connection = Postgres.connect(port);
        Statement statement = connection.createStatement()) {
      return statement.execute(text) && statement.getResultSet().next()
          ? statement.getResultSet().getString(1)
          : "";
    }
  }

  /** It appends each call that it stores to the file, as a line of JSON. */
  static Service nodeOpcua(Path folder, int port, Path entries, int padding) throws IOException {
    return node(
        folder,
        folder.resolve("node-" + padding + ".log"),
        "server.js",
        "" + port,
        entries.toString(),
        "" + padding);
  }

  /** Starts one of the scripts in src/test/node. */
  static Service node(Path folder, Path log, String script, String... arguments)
      throws IOException {
    Service service =
        new Service(
            Stream.concat(
                    Stream.of("node", Path.of("src/test/node", script).toAbsolutePath().toString()),
                    Stream.of(arguments))
                .toList(),
            log,
            () -> Files.readString(log).contains("listening"));
    service.environment().put("XDG_CONFIG_HOME", folder.toString());
    service.start();
    return service;
  }
}

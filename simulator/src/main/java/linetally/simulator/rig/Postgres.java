package linetally.simulator.rig;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A PostgreSQL server of its own on loopback, from Debian's package. */
public final class Postgres {
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private Postgres() {}

  /** The folder with the newest version's programs, if it is installed. */
  public static Optional<Path> programs() {
    return Arrays.stream(
            requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]))
        .map(version -> version.toPath().resolve("bin"))
        .filter(bin -> Files.isExecutable(bin.resolve("postgres")))
        .max(Comparator.naturalOrder());
  }

  /** Its user {@code postgres} needs no password. PostgreSQL refuses to run as root. */
  public static Service start(Path folder, int port) throws IOException {
    Path data = Files.createDirectory(folder.resolve("postgres"));
    List<String> as =
        ROOT
            ? List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups")
            : List.of();
    if (ROOT) {
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
      Files.setOwner(
          data,
          data.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
    }
    String script =
        "cd / && { [ -e \"$1/PG_VERSION\" ] || \"$0/initdb\" -A trust -U postgres -E UTF8 --no-sync"
            + " \"$1\"; } && exec \"$0/postgres\" -D \"$1\" -h 127.0.0.1 -p $2 -k ''";
    Service service =
        new Service(
            Stream.concat(
                    as.stream(),
                    Stream.of(
                        "sh",
                        "-c",
                        script,
                        programs().orElseThrow().toString(),
                        data.toString(),
                        "" + port))
                .toList(),
            folder.resolve("postgres.log"),
            () -> {
              try (Connection connection = connect(port)) {
                return connection.isValid(5);
              } catch (SQLException e) {
                return false;
              }
            });
    service.start();
    return service;
  }

  public static Connection connect(int port) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + port + "/postgres", "postgres", "");
  }
}

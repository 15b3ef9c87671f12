package linetally.agent.ledger.derby;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A copy of a damaged ledger, made fit for Derby to read. Its rows are only read by way of no
 * index, and it may lack any of them.
 */
final class DamagedCopy implements AutoCloseable {
  private static final Pattern PLACE =
      Pattern.compile("(?:Page\\((\\d+),)?Container\\(0, (\\d+)\\)");
  private static final int MAX_STARTS = 40;

  /** The files with lower numbers are Derby's catalog. */
  private static final long FIRST_TABLE = 0x490;

  private static final Logger LOG = LoggerFactory.getLogger(DamagedCopy.class);

  private final Path empty;
  private final Set<Long> blanked = new HashSet<>();
  private Database database;
  private @Nullable Sql sql;
  private final boolean replayed;

  /**
   * Makes the copy in a folder of its own.
   *
   * @param empty the folder of a new ledger
   */
  DamagedCopy(Path damaged, Path empty, Path work, Consumer<String> progress) throws IOException {
    this.empty = empty;
    database = new Database(work.resolve("copy"));
    copyWhatCanBeRead(damaged, progress);
    for (long number : files()) {
      progress.accept("Checking the pages of " + name(number));
      if (Files.exists(file(number))) {
        try (PageFile pages = pages(number)) {
          pages.mendBits();
        }
      }
    }
    replayed = replayLog(progress);
    // Only now, because a page that the log has still to fill can look damaged.
    for (long number : files()) {
      if (Files.exists(file(number)) || number < FIRST_TABLE) {
        try (PageFile pages = pages(number)) {
          for (long page : pages.mendBits()) {
            pages.blank(page);
            blanked.add(number);
          }
        }
      }
    }
    if (!replayed || blanked.stream().anyMatch(number -> number < FIRST_TABLE)) {
      moveIntoNewLedger(work);
    }
  }

  /** A block that the disk cannot read is left as zeros. */
  private void copyWhatCanBeRead(Path from, Consumer<String> progress) throws IOException {
    for (File file : FileUtils.listFiles(from.toFile(), null, true)) {
      progress.accept("Copying " + file.getName());
      Path copy = database.folder().resolve(from.relativize(file.toPath()));
      Files.createDirectories(requireNonNull(copy.getParent()));
      try (RandomAccessFile in = new RandomAccessFile(file, "r");
          OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy), 64 * 1024)) {
        for (long at = 0, length = in.length(); at < length; at += 4096) {
          byte[] block = new byte[(int) Math.min(4096, length - at)];
          try {
            in.seek(at);
            in.readFully(block);
          } catch (IOException e) {
            LOG.debug("A block of {} cannot be read", file, e);
          }
          out.write(block);
        }
      }
    }
    Files.createDirectories(database.folder().resolve("seg0"));
  }

  /** The numbers of the files that it has, or should have. */
  private Set<Long> files() {
    return Stream.of(database.folder(), empty)
        .flatMap(
            folder -> FileUtils.listFiles(folder.resolve("seg0").toFile(), null, false).stream())
        .map(File::getName)
        .filter(name -> name.matches("c[0-9a-f]{1,15}\\.dat"))
        .map(name -> Long.parseLong(name.substring(1, name.length() - 4), 16))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static String name(long number) {
    return "seg0/c" + Long.toHexString(number) + ".dat";
  }

  private Path file(long number) {
    return database.folder().resolve(name(number));
  }

  private PageFile pages(long number) throws IOException {
    return new PageFile(file(number), empty.resolve(name(number)));
  }

  /**
   * After a kill, the latest commits are only in the log. Each page that stops its replay is given
   * up.
   */
  private boolean replayLog(Consumer<String> progress) throws IOException {
    Set<String> tried = new HashSet<>();
    while (tried.size() < MAX_STARTS) {
      progress.accept("Replaying the log");
      try {
        database.connect().close();
        return true;
      } catch (SQLException | RuntimeException e) {
        LOG.debug("The copy does not start", e);
        Matcher place = PLACE.matcher(Throwables.getStackTraceAsString(e));
        if (!place.find() || !tried.add(place.group())) {
          return false;
        }
        long number = Long.parseLong(place.group(2));
        try (PageFile pages = pages(number)) {
          pages.blankForReplay(Long.parseLong(requireNonNullElse(place.group(1), "0")));
        }
        blanked.add(number);
      } finally {
        database.shutDown();
      }
    }
    return false;
  }

  /** A new ledger has a catalog and a log that work, and gives its tables the same numbers. */
  private void moveIntoNewLedger(Path work) throws IOException {
    Database host = new Database(work.resolve("host"));
    FileUtils.copyDirectory(empty.toFile(), host.folder().toFile());
    for (long number : files()) {
      if (number >= FIRST_TABLE) {
        Path place = host.folder().resolve(name(number));
        if (Files.exists(file(number))) {
          Files.move(file(number), place, StandardCopyOption.REPLACE_EXISTING);
        } else {
          Files.delete(place);
        }
      }
    }
    database = host;
  }

  /** Whether what stood only in the log is there too, as far as the log is whole. */
  boolean replayed() {
    return replayed;
  }

  /** Gives the visitor each row of a query that can be read, and returns whether that was all. */
  boolean read(String query, Sql.Row<?> visitor, Consumer<String> progress) {
    long next = 0;
    for (long failedAt = -1; ; failedAt = next++) {
      try (ResultSet rows = sql().open(query)) {
        for (long place = 0; rows.next(); place++) {
          if (place == next) {
            visitor.read(rows);
            progress.accept("Read " + ++next + " rows");
          }
        }
        return failedAt < 0;
      } catch (SQLException | Damage e) {
        LOG.debug("Row {} of {} cannot be read", next, query, e);
        close();
        // A row that fails is left out. If the scan cannot get past it, the rest is lost too.
        if (failedAt >= 0 && next == failedAt + 1 && !e.getClass().equals(Damage.class)) {
          return false;
        }
      }
    }
  }

  /** Whether a page of the table itself, and not of an index, has been given up. */
  boolean hasBlanks(String table) {
    String query =
        "SELECT conglomeratenumber FROM sys.sysconglomerates c JOIN sys.systables t ON c.tableid ="
            + " t.tableid WHERE NOT isindex AND CAST(tablename AS VARCHAR(128)) = ?";
    try {
      return sql()
          .first(query, row -> blanked.contains(row.getLong(1)), Ascii.toUpperCase(table))
          .orElse(true);
    } catch (SQLException e) {
      close();
      return true;
    }
  }

  /** A query that has a row for each of the table's, and reads only an index. */
  Optional<String> indexQuery(String table) {
    try {
      return Tables.indexQueries(sql(), table).values().stream().findFirst();
    } catch (SQLException e) {
      close();
      return Optional.empty();
    }
  }

  private Sql sql() throws SQLException {
    if (sql == null) {
      Connection connection = database.connect();
      connection.setAutoCommit(false);
      sql = new Sql(connection);
    }
    return sql;
  }

  @Override
  public void close() {
    sql = null;
    database.shutDown();
  }
}

package linetally.agent.operation.maintenance;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.google.common.io.MoreFiles;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
import linetally.agent.event.Json;
import linetally.agent.ledger.Disk;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.support.Async;
import linetally.agent.support.Failures;
import linetally.agent.support.Memory;
import linetally.agent.support.files.Manifest;
import linetally.agent.support.files.Unfinished;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.file.PathUtils;
import org.slf4j.LoggerFactory;

/** A backup is a folder with a copy of the ledger and, written last, a manifest of its files. */
public record Backup(Path folder) {
  /** What Derby takes for the copy while it is verified. */
  private static final long SECOND_DATABASE = 10L * 1024 * 1024;

  /** Adds an empty folder for a backup to an existing one. Only its owner may enter it. */
  public static Backup create(Path parent, String agent) throws IOException {
    Unfinished.removeAbandoned(parent, agent);
    Path folder = Manifest.newFolder(parent, agent + "-backup", Instant.now());
    try {
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    } catch (IOException | UnsupportedOperationException e) {
      LoggerFactory.getLogger(Backup.class).debug("The share sets its own permissions", e);
    }
    return new Backup(folder);
  }

  /** The backup that a folder is or, if it is none, the only one that it holds. */
  public static Backup in(Path given) throws IOException {
    if (!Files.isDirectory(given) || Files.exists(given.resolve(Manifest.NAME))) {
      return new Backup(given);
    }
    try (Stream<Path> children = Files.list(given)) {
      List<Path> whole =
          children.filter(child -> Files.exists(child.resolve(Manifest.NAME))).sorted().toList();
      if (whole.size() > 1) {
        throw new IOException(
            "%s holds %d backups. Name one, such as %s"
                .formatted(given, whole.size(), whole.get(whole.size() - 1)));
      }
      return new Backup(whole.isEmpty() ? given : whole.get(0));
    }
  }

  /** An agent's backups in a folder, newest first. The folder may be one itself. */
  public static List<Backup> newestFirst(Path given, String agent) throws IOException {
    NavigableMap<Instant, Backup> found = new TreeMap<>();
    try (Stream<Path> children = Files.list(given)) {
      for (Backup backup : Stream.concat(Stream.of(given), children).map(Backup::new).toList()) {
        try {
          if (Files.isDirectory(backup.folder().resolve("ledger"))
              && backup.agent().equals(agent)) {
            found.put(backup.made(), backup);
          }
        } catch (IOException e) {
          LoggerFactory.getLogger(Backup.class).debug("{} is no whole backup", backup.folder(), e);
        }
      }
    }
    return List.copyOf(found.descendingMap().values());
  }

  /** Fills the empty folder. If that fails, it removes the folder. */
  public void write(Ledger ledger, Path data, String site, String agent, Consumer<String> progress)
      throws IOException {
    if (!Files.isDirectory(folder)
        || !Files.isWritable(folder)
        || !PathUtils.isEmptyDirectory(folder)) {
      throw new IOException(
          "The agent cannot write to "
              + folder
              + ". Its user needs that right, and under systemd the folder must be among the unit's"
              + " ReadWritePaths, as /var/backups/edge-agent is.");
    }
    try {
      long size = size(data.resolve("ledger"));
      checkRoom(ledger, data, size);
      ObjectNode facts =
          Json.object()
              .put("site", site)
              .put("agent", agent)
              .put("created_at", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString());
      Unfinished.begin(folder, agent);
      copy(ledger, size, progress);
      Memory.PROCESS.holding(
          Memory.Use.BACKUP, SECOND_DATABASE, () -> ledger.verifyCopy(folder, progress));
      Manifest.write(folder, files(), facts, progress);
    } catch (LedgerFault.Damaged e) {
      FileUtils.deleteQuietly(folder.toFile());
      throw new IOException(
          "The ledger or its copy is damaged, so no backup was made. Run: edge-agent ledger verify",
          e);
    } catch (IOException | RuntimeException e) {
      FileUtils.deleteQuietly(folder.toFile());
      throw new IOException(
          "The backup could not be written to %s (%s). Check the folder's free space and rights."
              .formatted(folder.getParent(), Failures.describe(e)),
          e);
    }
  }

  private void checkRoom(Ledger ledger, Path data, long size) throws IOException {
    FileStore target = Files.getFileStore(folder);
    long needed = size + (target.equals(Files.getFileStore(data)) ? ledger.disk().reserve() : 0);
    if (target.getUsableSpace() < needed) {
      throw new IOException(
          "it has %s free, and needs %s"
              .formatted(Disk.words(target.getUsableSpace()), Disk.words(needed)));
    }
  }

  /** Derby tells nothing while it copies, so the growing folder is what shows progress. */
  private void copy(Ledger ledger, long size, Consumer<String> progress) throws IOException {
    FutureTask<Boolean> copying =
        new FutureTask<>(
            () -> {
              ledger.backUp(folder);
              return true;
            });
    Thread thread = Async.daemon("backup", copying);
    thread.start();
    try {
      for (long before = 0;
          thread.isAlive();
          Uninterruptibles.joinUninterruptibly(thread, Duration.ofMillis(500))) {
        long copied = size(folder);
        if (copied > before) {
          progress.accept("Copied %s of about %s".formatted(Disk.words(copied), Disk.words(size)));
        }
        before = copied;
      }
    } finally {
      // The folder must not be removed under Derby, and an interrupt could stop the database.
      Uninterruptibles.joinUninterruptibly(thread);
    }
    try {
      Futures.getDone(copying);
    } catch (ExecutionException e) {
      Throwables.throwIfInstanceOf(requireNonNull(e.getCause()), LedgerFault.Damaged.class);
      throw new IOException(e.getCause());
    }
  }

  /** Files may come and go meanwhile. */
  private static long size(Path root) {
    File[] children = root.toFile().listFiles();
    return children == null
        ? root.toFile().length()
        : Arrays.stream(children).mapToLong(child -> size(child.toPath())).sum();
  }

  /** The ledger's files, by their names in the manifest. */
  private List<String> files() throws IOException {
    Path root = folder.resolve("ledger");
    try (Stream<Path> all = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
      return all.filter(Files::isRegularFile)
          .map(file -> FilenameUtils.separatorsToUnix(folder.relativize(file).toString()))
          .sorted()
          .toList();
    }
  }

  public String agent() throws IOException {
    return Manifest.read(folder, "backup").path("agent").asText();
  }

  /** When it was begun. */
  public Instant made() throws IOException {
    try {
      return Instant.parse(Manifest.read(folder, "backup").path("created_at").asText());
    } catch (DateTimeParseException e) {
      throw new IOException("The manifest in " + folder + " is damaged: it has no time.", e);
    }
  }

  /** Copies its ledger into a data folder, and refuses unless the copy fits the manifest. */
  public void copyTo(Path draft, Consumer<String> progress) throws IOException {
    JsonNode manifest = Manifest.read(folder, "backup");
    List<String> names = manifest.path("files").findValuesAsText("name");
    if (names.isEmpty()
        || !names.stream().allMatch(name -> name.matches("ledger(/\\w[\\w.-]*)+"))) {
      throw new IOException(folder + " is not a backup: its manifest lists no ledger.");
    }
    for (String name : names) {
      progress.accept("Copying " + name);
      if (Files.isRegularFile(folder.resolve(name))) {
        Path copy = draft.resolve(name);
        Files.createDirectories(copy.getParent());
        // Not with the file's own permissions, which may be those of a read-only share.
        MoreFiles.asByteSource(folder.resolve(name)).copyTo(MoreFiles.asByteSink(copy));
        Manifest.sync(copy);
      }
    }
    List<String> faults = Manifest.faults(draft, manifest, names);
    if (!faults.isEmpty()) {
      throw new IOException(
          "The backup in %s is not whole, and nothing was restored. %s Use another backup."
              .formatted(folder, faults.get(0)));
    }
  }
}

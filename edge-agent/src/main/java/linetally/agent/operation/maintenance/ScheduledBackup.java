package linetally.agent.operation.maintenance;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import linetally.agent.ledger.Ledger;
import linetally.agent.review.ReviewSettings;
import linetally.agent.support.Clocks;
import linetally.agent.support.files.Manifest;
import org.apache.commons.io.FileUtils;
import org.slf4j.LoggerFactory;

/**
 * Keeps some backups in a folder. The folder says when the next is due, so a PC that is switched
 * off every night still makes its weekly one.
 */
public record ScheduledBackup(
    Ledger ledger, Path data, String site, String agent, ReviewSettings.Share share, int keep) {
  public void run(Instant now, boolean firstOfRun, Consumer<String> progress) throws IOException {
    share.checkMounted();
    NavigableMap<Instant, Path> whole = new TreeMap<>();
    Pattern own =
        Pattern.compile(Pattern.quote(agent) + "-backup-\\d{8}T\\d{6}Z(-\\d+)?\\.scheduled");
    try (DirectoryStream<Path> folders =
        Files.newDirectoryStream(
            share.folder(),
            folder -> own.matcher(String.valueOf(folder.getFileName())).matches())) {
      for (Path folder : folders) {
        if (Files.notExists(folder.resolve(Manifest.NAME))) {
          FileUtils.deleteDirectory(folder.toFile());
        } else {
          try {
            whole.put(new Backup(folder).made(), folder);
          } catch (IOException e) {
            LoggerFactory.getLogger(ScheduledBackup.class)
                .debug("A damaged backup neither counts nor goes", e);
          }
        }
      }
    }
    // One from a clock that was far ahead is not recent, and a clock with a flat battery starts
    // each run on the same day.
    if (!(firstOfRun && now.isBefore(Clocks.EARLIEST))
        && !whole.subMap(now.minusMillis(share.every()), now.plusMillis(share.every())).isEmpty()) {
      return;
    }
    Path created = Backup.create(share.folder(), agent).folder();
    Backup backup =
        new Backup(
            Files.move(created, created.resolveSibling(created.getFileName() + ".scheduled")));
    backup.write(ledger, data, site, agent, progress);
    LoggerFactory.getLogger(ScheduledBackup.class)
        .info("Backed up the ledger to {}.", backup.folder());
    while (whole.size() >= keep) {
      Path oldest = whole.pollFirstEntry().getValue();
      Files.delete(oldest.resolve(Manifest.NAME));
      FileUtils.deleteDirectory(oldest.toFile());
    }
  }
}

package linetally.agent.console;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import linetally.agent.exchange.Export;
import linetally.agent.files.Manifest;
import linetally.agent.review.ReviewSettings;
import linetally.agent.web.Downloads;
import linetally.agent.web.Served;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** The review files, made for each download. */
final class FilesPage {
  private final Served served;
  private final Export export;
  private final Semaphore one = new Semaphore(1);

  FilesPage(Served served, ReviewSettings settings) {
    this.served = served;
    this.export = new Export(served.site(), served.agent(), settings);
  }

  void show(Visit visit) {
    visit.render(200, "files", Map.of());
  }

  void download(Visit visit) throws IOException {
    String name = visit.context().pathParam("name");
    if (!Set.of(Manifest.WORKBOOK, Manifest.CSV, "cases.zip").contains(name)) {
      throw new Refusal(404, "There is no such file.");
    }
    if (!Uninterruptibles.tryAcquireUninterruptibly(one, Duration.ofSeconds(5))) {
      throw new Refusal(503, "Another download is being made. Try again in a moment.");
    }
    Path scratch = null;
    try {
      scratch = Files.createTempDirectory("linetally-");
      Path folder = export.write(served.ledger(), scratch, progress -> {}).folder();
      OutputStream out = Downloads.start(visit.context(), folder.getFileName() + "-" + name);
      if (name.endsWith(".zip")) {
        zip(folder, out);
      } else {
        Files.copy(folder.resolve(name), out);
      }
    } finally {
      one.release();
      if (scratch != null) {
        FileUtils.deleteQuietly(scratch.toFile());
      }
    }
  }

  private static void zip(Path folder, OutputStream out) throws IOException {
    ZipOutputStream zip = new ZipOutputStream(CloseShieldOutputStream.wrap(out));
    try (zip) {
      for (String name : Iterables.concat(Manifest.OF_EXPORT, List.of(Manifest.NAME))) {
        zip.putNextEntry(new ZipEntry(folder.getFileName() + "/" + name));
        Files.copy(folder.resolve(name), zip);
      }
    }
  }
}

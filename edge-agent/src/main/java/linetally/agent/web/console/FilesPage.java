package linetally.agent.web.console;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import linetally.agent.files.Manifest;
import linetally.agent.review.ReviewSettings;
import linetally.agent.review.files.export.CaseExport;
import linetally.agent.web.server.AgentServices;
import linetally.agent.web.server.Downloads;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** The review files, made for each download. */
final class FilesPage {
  private final AgentServices services;
  private final CaseExport export;
  private final Semaphore one = new Semaphore(1);

  FilesPage(AgentServices services, ReviewSettings settings) {
    this.services = services;
    this.export = new CaseExport(services.site(), services.agent(), settings);
  }

  void show(PageContext context) {
    context.render(200, "files");
  }

  void download(PageContext context) throws IOException {
    String name = context.http().pathParam("name");
    if (!Set.of(Manifest.WORKBOOK, Manifest.CSV, "cases.zip").contains(name)) {
      throw new PageError(404, "There is no such file.");
    }
    if (!Uninterruptibles.tryAcquireUninterruptibly(one, Duration.ofSeconds(5))) {
      throw new PageError(503, "Another download is being made. Try again in a moment.");
    }
    Path scratch = null;
    try {
      scratch = Files.createTempDirectory("linetally-");
      Path folder = export.write(services.ledger(), scratch, progress -> {}).folder();
      OutputStream out = Downloads.start(context.http(), folder.getFileName() + "-" + name);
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

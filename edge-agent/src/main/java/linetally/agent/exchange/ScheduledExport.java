package linetally.agent.exchange;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import linetally.agent.ledger.Ledger;
import linetally.agent.review.EventJson;
import linetally.agent.review.Evidence;
import org.slf4j.LoggerFactory;

/** An export to a share, made only when the cases have changed since the last. */
public final class ScheduledExport {
  /** A bare mount point looks like an empty share. Only the real one has this file. */
  private static final String MARKER = "linetally.share";

  private final Ledger ledger;
  private final Export export;
  private final Path folder;
  private final Path memory;

  /**
   * Prepares it.
   *
   * @param memory a local file that says what was exported last
   */
  public ScheduledExport(Ledger ledger, Export export, Path folder, Path memory) {
    this.ledger = ledger;
    this.export = export;
    this.folder = folder;
    this.memory = memory;
  }

  public void run(Consumer<String> progress) throws IOException {
    if (!Files.exists(folder.resolve(MARKER))) {
      throw new IOException(
          "%s has no file %s, so its share may not be mounted. Mount it. The first time, also create that empty file on it."
              .formatted(folder, MARKER));
    }
    Hasher all = Hashing.sha256().newHasher();
    ledger.eachCase(
        recorded -> {
          all.putString(
              Evidence.of(export.agent(), recorded.event().actionId(), recorded.history())
                  + " "
                  + recorded.history().standing(),
              UTF_8);
          progress.accept("Comparing the cases");
        });
    String state = all.hash() + " " + folder;
    String noCases = Hashing.sha256().newHasher().hash() + " " + folder;
    if (state.equals(
        Files.exists(memory) ? new String(Files.readAllBytes(memory), UTF_8) : noCases)) {
      return;
    }
    EventJson view = new EventJson(export.agent());
    Export.Result result =
        export.write(
            sink -> ledger.eachCase(recorded -> sink.take(view.whole(recorded))), folder, progress);
    Files.writeString(memory, state);
    LoggerFactory.getLogger(ScheduledExport.class)
        .info("Exported {} cases to {}.", result.cases(), result.folder());
  }
}

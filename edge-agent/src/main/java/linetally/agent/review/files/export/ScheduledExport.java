package linetally.agent.review.files.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import linetally.agent.ledger.Ledger;
import linetally.agent.review.EvidenceToken;
import linetally.agent.review.ReviewSettings;
import linetally.agent.support.files.Unfinished;
import org.slf4j.LoggerFactory;

/** An export to a share, made only when the cases have changed since the last. */
public final class ScheduledExport {

  private final Ledger ledger;
  private final CaseExport export;
  private final ReviewSettings.Share share;
  private final Path memory;

  /**
   * Prepares it.
   *
   * @param memory a local file that says what was exported last
   */
  public ScheduledExport(
      Ledger ledger, CaseExport export, ReviewSettings.Share share, Path memory) {
    this.ledger = ledger;
    this.export = export;
    this.share = share;
    this.memory = memory;
  }

  public void run(Consumer<String> progress) throws IOException {

    Path folder = share.folder();
    Unfinished.removeAbandoned(folder, export.agent());
    Hasher all = Hashing.sha256().newHasher();
    ledger
        .cases()
        .each(
            delivery -> {
              all.putString(
                  EvidenceToken.of(export.agent(), delivery, delivery.history())
                      + " "
                      + delivery.history().status(),
                  UTF_8);
              progress.accept("Comparing the cases");
            });
    String state = all.hash() + " " + folder;
    String noCases = Hashing.sha256().newHasher().hash() + " " + folder;
    if (state.equals(
        Files.exists(memory) ? new String(Files.readAllBytes(memory), UTF_8) : noCases)) {
      return;
    }
    CaseExport.Result result = export.write(ledger, folder, progress);
    Files.writeString(memory, state);
    LoggerFactory.getLogger(ScheduledExport.class)
        .info("Exported {} cases to {}.", result.cases(), result.folder());
  }
}

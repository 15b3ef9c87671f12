package linetally.agent.adapter.spi;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import linetally.agent.source.SourceContext;

/** Records a file that a person gives, as the source would record it. */
public interface FileImport {
  long MAX_BYTES = 1L << 30;

  /**
   * What a file added.
   *
   * @param causes why the first few unreadable records were
   */
  record Result(SourceContext.Counts counts, List<String> causes) {}

  /**
   * Records it.
   *
   * @param given the whole path of the file of which it is a copy
   */
  Result recordWhole(Path copy, String given, SourceContext context, Consumer<String> progress)
      throws IOException;
}

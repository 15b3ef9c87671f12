package linetally.agent.exchange;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private local file that is removed at the end. */
record TempFile(Path path) implements AutoCloseable {
  static TempFile create() throws IOException {
    return new TempFile(Files.createTempFile("linetally-", ".tmp"));
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(path);
  }
}

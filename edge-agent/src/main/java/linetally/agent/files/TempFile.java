package linetally.agent.files;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private local file that is removed at the end. */
public record TempFile(Path path) implements AutoCloseable {
  /** A copy of a stream's first bytes. */
  public static TempFile of(InputStream in, long most) throws IOException {
    TempFile copy = create();
    try (OutputStream out = Files.newOutputStream(copy.path)) {
      ByteStreams.limit(in, most).transferTo(out);
      return copy;
    } catch (IOException e) {
      copy.close();
      throw e;
    }
  }

  public static TempFile create() throws IOException {
    return new TempFile(Files.createTempFile("linetally-", ".tmp"));
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(path);
  }
}

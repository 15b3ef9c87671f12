package linetally.agent.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Consumer;

/** Replaces a file in one step, so that a reader finds the old content or the new. */
public final class AtomicFile {
  private AtomicFile() {}

  public static void replace(Path file, byte[] content) throws IOException {
    replace(file, content, draft -> {});
  }

  /** The same, with something done to the new file before it is put in place. */
  public static void replace(Path file, byte[] content, Consumer<Path> prepare) throws IOException {
    Path draft = file.resolveSibling("." + file.getFileName() + ".tmp");
    prepare.accept(Files.write(draft, content));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}

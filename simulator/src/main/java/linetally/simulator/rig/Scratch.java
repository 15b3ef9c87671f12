package linetally.simulator.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder that is removed at the end. */
public record Scratch(Path path) implements AutoCloseable {
  public static Scratch create(String name) throws IOException {
    return new Scratch(Files.createTempDirectory("linetally-" + name));
  }

  @Override
  public synchronized void close() throws IOException {
    if (Files.notExists(path)) {
      return;
    }
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}

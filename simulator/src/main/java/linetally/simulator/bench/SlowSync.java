package linetally.simulator.bench;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import linetally.simulator.rig.Service;

/**
 * Makes a service's syncs slow, and counts them, by a small library that it compiles and preloads.
 */
final class SlowSync {
  private final Path count;

  SlowSync(Service service, Path folder, int micros) throws IOException {
    Path source = folder.resolve("slow-sync.c");
    Path library = folder.resolve("slow-sync.so");
    try (InputStream in = requireNonNull(SlowSync.class.getResourceAsStream("slow-sync.c"))) {
      Files.copy(in, source);
    }
    Process compiler =
        new ProcessBuilder(
                "sh",
                "-c",
                "cc -O2 -shared -fPIC -o \"$0\" \"$1\"",
                library.toString(),
                source.toString())
            .inheritIO()
            .start();
    if (compiler.onExit().orTimeout(60, SECONDS).join().exitValue() != 0) {
      throw new IOException("The measure slow-sync needs a C compiler. On Debian, install gcc.");
    }
    count = Files.write(folder.resolve("syncs"), new byte[8]);
    service
        .environment()
        .putAll(
            Map.of(
                "LD_PRELOAD",
                library.toString(),
                "SYNC_COUNT",
                count.toString(),
                "SYNC_MICROS",
                Integer.toString(micros)));
  }

  long syncs() throws IOException {
    return ByteBuffer.wrap(Files.readAllBytes(count)).order(ByteOrder.nativeOrder()).getLong();
  }
}

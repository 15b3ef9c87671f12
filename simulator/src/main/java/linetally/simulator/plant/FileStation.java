package linetally.simulator.plant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.slf4j.LoggerFactory;

/**
 * A tester that adds a text to a file for each part. The name decides whether that is a new file.
 */
final class FileStation extends Station {
  private final StationsFile.ResultFiles spec;

  /** How many bytes of the next part are in its file. */
  private int written;

  private byte[] bytes = new byte[0];
  private boolean failed;

  FileStation(Place place, StationsFile.ResultFiles spec) throws IOException {
    super(place);
    this.spec = spec;
    Files.createDirectories(Path.of(spec.path()));
  }

  @Override
  void step() {
    Part part = next();
    if (part == null) {
      return;
    }
    Path file = Path.of(spec.path()).resolve(part.fill(spec.file()));
    if (written == 0) {
      String header =
          spec.header() == null || Files.exists(file) ? "" : spec.header().stripTrailing() + "\r\n";
      bytes = (header + part.fill(spec.text()).stripTrailing() + "\r\n").getBytes(UTF_8);
    }
    int end = plc.faults().isOn(Fault.HALF_WRITTEN) ? bytes.length / 2 : bytes.length;
    try {
      if (end > written) {
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.write(
            file,
            Arrays.copyOfRange(bytes, written, end),
            StandardOpenOption.CREATE,
            StandardOpenOption.APPEND);
        written = end;
      }
      failed = false;
    } catch (IOException e) {
      if (!failed) {
        LoggerFactory.getLogger(FileStation.class)
            .warn(
                "Station {} cannot write {} ({}). It tries again.",
                spec.name(),
                file,
                e.toString());
      }
      failed = true;
    }
    if (written == bytes.length) {
      written = 0;
      handedOver();
    }
  }

  @Override
  void reset() {
    super.reset();
    written = 0;
  }
}

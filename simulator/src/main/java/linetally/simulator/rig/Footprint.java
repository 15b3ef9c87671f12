package linetally.simulator.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What a running program takes of the machine. It reads Linux's /proc. */
public final class Footprint {
  private Footprint() {}

  /** In MB, what a full collection leaves of a Java program's heap. */
  public static double liveHeap(Service service) throws IOException {
    Process histogram =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home", ""), "bin", "jcmd").toString(),
                "" + service.process().pid(),
                "GC.class_histogram")
            .start();
    String total = new String(histogram.getInputStream().readAllBytes(), UTF_8).strip();
    return Math.round(Long.parseLong(total.substring(total.lastIndexOf(' ') + 1)) / 104857.6)
        / 10.0;
  }

  /** The processor time that it has used. */
  public static Duration processorTime(Service service) {
    return service.process().info().totalCpuDuration().orElseThrow();
  }

  /** In MB. */
  public static long peakResident(Service service) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + service.process().pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmHWM"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024)
        .findFirst()
        .orElseThrow();
  }
}

package linetally.simulator;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.commons.io.FileUtils;

/** What a failing disk does to a ledger's files. */
final class DiskDamage {
  /** Derby's files with lower numbers are its catalog. */
  private static final int FIRST_TABLE = 0x490;

  private DiskDamage() {}

  /**
   * Harms one file where it holds data, and says how. A quarter of the harms hit the log, half a
   * table or an index by its size, and the rest any file.
   */
  static String inflict(Path ledger, SplittableRandom random) throws IOException {
    List<File> all =
        FileUtils.listFiles(ledger.toFile(), null, true).stream()
            .filter(file -> file.getName().matches(".*\\.(dat|ctrl)|high-water"))
            .sorted()
            .toList();
    File file =
        switch (random.nextInt(4)) {
          case 0 ->
              Collections.max(
                  all.stream().filter(one -> one.getName().matches("log\\d+\\.dat")).toList(),
                  Comparator.comparing(DiskDamage::used));
          case 1 -> all.get(random.nextInt(all.size()));
          default -> bySize(all.stream().filter(DiskDamage::isTable).toList(), random);
        };
    long at = random.nextLong(Math.max(1, used(file)));
    String how =
        List.of("flipped", "flipped", "zeroed", "zeroed", "cut", "deleted").get(random.nextInt(6));
    try (RandomAccessFile bytes = new RandomAccessFile(file, "rw")) {
      switch (how) {
        case "flipped" -> {
          bytes.seek(at);
          int before = bytes.read();
          bytes.seek(at);
          bytes.write(before ^ (1 << random.nextInt(8)));
        }
        case "zeroed" -> {
          long block = at & -4096;
          bytes.seek(block);
          bytes.write(new byte[(int) Math.min(4096, bytes.length() - block)]);
        }
        case "cut" -> bytes.setLength(at);
        default -> Files.delete(file.toPath());
      }
    }
    return "%s %s at %d".formatted(file.getName(), how, at);
  }

  private static boolean isTable(File file) {
    return file.getName().matches("c\\p{XDigit}+\\.dat")
        && Integer.parseInt(file.getName().replaceAll("^c|\\.dat", ""), 16) >= FIRST_TABLE;
  }

  private static File bySize(List<File> files, SplittableRandom random) {
    long place = random.nextLong(files.stream().mapToLong(File::length).sum());
    Iterator<File> next = files.iterator();
    File file = next.next();
    for (; place >= file.length(); file = next.next()) {
      place -= file.length();
    }
    return file;
  }

  /** A log file is made at its full size, and is zeros from its last record on. */
  private static long used(File file) {
    try {
      byte[] bytes = Files.readAllBytes(file.toPath());
      int end = bytes.length;
      while (end > 0 && bytes[end - 1] == 0) {
        end--;
      }
      return end;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

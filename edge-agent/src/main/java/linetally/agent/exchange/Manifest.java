package linetally.agent.exchange;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.event.Json;

/** The file that is written last, and so says that an export is whole. */
public final class Manifest {
  static final String WORKBOOK = "cases.xlsx";
  static final String CSV = "cases.csv";
  static final String LINES = "cases.jsonl";
  private static final String NAME = "manifest.json";
  private static final int FORMAT = 1;
  private static final int MAX_BYTES = 1024 * 1024;

  private Manifest() {}

  static void write(Path folder, ObjectNode facts) throws IOException {
    ObjectNode manifest = Json.object().put("format", FORMAT).setAll(facts);
    ArrayNode files = manifest.putArray("files");
    for (String name : List.of(WORKBOOK, CSV, LINES)) {
      Path file = synced(folder.resolve(name));
      files
          .addObject()
          .put("name", name)
          .put("bytes", Files.size(file))
          .put("sha256", sha256(file));
    }
    Path draft =
        Files.writeString(folder.resolve(NAME + ".partial"), manifest.toPrettyString() + "\n");
    Files.move(synced(draft), folder.resolve(NAME), StandardCopyOption.ATOMIC_MOVE);
  }

  private static Path synced(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.force(true);
    }
    return file;
  }

  static String sha256(Path file) throws IOException {
    return MoreFiles.asByteSource(file).hash(Hashing.sha256()).toString();
  }

  /** What is wrong with an export's folder. Nothing, if it is whole and unchanged. */
  public static List<String> faults(Path folder) throws IOException {
    Path file = folder.resolve(NAME);
    if (!Files.isRegularFile(file)) {
      return List.of(
          folder
              + " has no "
              + NAME
              + ". Either the export did not finish, or this is not an export's own folder.");
    }
    JsonNode manifest;
    try (InputStream in = Files.newInputStream(file)) {
      manifest = Json.MAPPER.readTree(in.readNBytes(MAX_BYTES));
    } catch (JsonProcessingException e) {
      return List.of(NAME + " is damaged: it is not valid JSON.");
    }
    if (manifest.path("format").asInt() != FORMAT) {
      return List.of(
          NAME + " is not of format " + FORMAT + ". Verify it with the release that wrote it.");
    }
    List<String> faults = new ArrayList<>();
    for (String name : List.of(WORKBOOK, CSV, LINES)) {
      String expected =
          manifest
              .path("files")
              .valueStream()
              .filter(one -> one.path("name").asText().equals(name))
              .map(one -> one.path("sha256").asText())
              .findFirst()
              .orElse("");
      if (!Files.isRegularFile(folder.resolve(name))) {
        faults.add(name + " is missing.");
      } else if (!sha256(folder.resolve(name)).equals(expected)) {
        faults.add(
            name + " is not as it was exported. It is damaged, or somebody has saved it since.");
      }
    }
    return faults;
  }
}

package linetally.agent.app.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.AdapterTypes;
import linetally.agent.app.Adapters;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** Holds the manual against the keys that the code allows. */
class ReferenceTest {
  private static final Pattern KEY_LISTS =
      Pattern.compile("\\.(allow|block)\\(\\s*\"[^;)]*\\)|types\\s*\\.\\w+\\s*\\.of\\([^;)]*\\)");

  private static Set<String> matches(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Set<String> allowed() throws IOException {
    Set<String> keys = new TreeSet<>();
    for (File source :
        FileUtils.listFiles(new File("src/main/java"), new String[] {"java"}, true)) {
      KEY_LISTS
          .matcher(Files.readString(source.toPath()))
          .results()
          .forEach(list -> keys.addAll(matches("\"([a-z-]+)\"", list.group())));
    }
    AdapterTypes types = Adapters.TYPES;
    Stream.of(types.connections, types.sources, types.targets, types.stores, types.notices)
        .flatMap(kind -> kind.types().values().stream())
        .forEach(type -> keys.addAll(type.keys()));
    return keys;
  }

  private static String manual() throws IOException {
    return Files.readString(Path.of("../docs/configuration.md"))
        + Files.readString(Path.of("../docs/sources.md"))
        + Files.readString(Path.of("../docs/plc.md"))
        + Files.readString(Path.of("../docs/station-count.md"))
        + Files.readString(Path.of("../docs/fleet.md"))
        + Files.readString(Path.of("../docs/receiver.md"));
  }

  @Test
  void everySettingIsInTheManual() throws IOException {
    Set<String> named = matches("[`.]([a-z-]+)(?=[`.:])", manual());
    assertThat(allowed()).hasSizeGreaterThan(80).isSubsetOf(named);
  }

  @Test
  void everyKeyInATableOfTheManualIsASetting() throws IOException {
    Set<String> listed = new TreeSet<>();
    for (String table : matches("(?m)^(\\| Key \\|.*\n(?:\\|.*\n)+)", manual())) {
      matches("(?m)^\\|([^|]*)\\|", table)
          .forEach(cell -> listed.addAll(matches("[`.]([a-z-]+)(?=[`.])", cell)));
    }
    assertThat(listed).hasSizeGreaterThan(40).isSubsetOf(allowed());
  }
}

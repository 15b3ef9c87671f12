package linetally.agent.settings;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.Tag;

/** A block of keys and their settings. */
public final class Section {
  private final Setting self;
  private final Map<String, Setting> settings = new LinkedHashMap<>();
  private final Map<String, Setting> keys = new LinkedHashMap<>();

  Section(Setting self, SettingsFile file, MappingNode node) {
    this.self = self;
    for (NodeTuple pair : node.getValue()) {
      Setting key = new Setting(file, "a key", pair.getKeyNode());
      String name = key.text();
      if (keys.put(name, key) != null) {
        throw key.fault("the key " + name + " stands twice");
      }
      if (!pair.getValueNode().getTag().equals(Tag.NULL)) {
        settings.put(name, new Setting(file, name, pair.getValueNode()));
      }
    }
  }

  /** Refuses any other key, and names the nearest known one. */
  public Section allow(String... known) {
    List<String> names = List.of(known);
    keys.forEach(
        (name, key) -> {
          if (!names.contains(name)) {
            throw key.fault(
                "unknown key %s. Did you mean %s?".formatted(name, nearest(name, names)));
          }
          if (!settings.containsKey(name)) {
            throw key.fault(name + " has no value. Give it one, or remove the key");
          }
        });
    return this;
  }

  /** The known word that takes the fewest edits to reach. */
  public static String nearest(String given, Collection<String> known) {
    String lower = Ascii.toLowerCase(given);
    return Collections.min(
        known,
        Comparator.comparing(word -> LevenshteinDistance.getDefaultInstance().apply(lower, word)));
  }

  public Setting get(String key) {
    return find(key).orElseThrow(() -> missing(key));
  }

  private BadSetting missing(String key) {
    // A key that selects the others, such as type, is read before they can be checked.
    return keys.keySet().stream()
        .filter(
            name ->
                !name.equals(key)
                    && LevenshteinDistance.getDefaultInstance().apply(Ascii.toLowerCase(name), key)
                        <= 2)
        .findFirst()
        .map(
            name ->
                requireNonNull(keys.get(name))
                    .fault("unknown key %s. Did you mean %s?".formatted(name, key)))
        .orElseGet(() -> self.wrong("needs the key " + key));
  }

  public Optional<Setting> find(String key) {
    return Optional.ofNullable(settings.get(key));
  }

  /** A key itself, for a block whose keys are values too. */
  public Setting key(String key) {
    return requireNonNull(keys.get(key));
  }

  /** Every key, for a block whose keys are the user's own names. */
  public Set<String> keys() {
    return Collections.unmodifiableSet(keys.keySet());
  }

  /**
   * Reads {@code KEY: ${NAME}} or {@code KEY-file: PATH}. A secret never stands in the file itself.
   */
  public Optional<Secret> secret(String key) {
    Optional<Setting> named = find(key);
    Optional<Setting> file = find(key + "-file");
    if (named.isPresent() && file.isPresent()) {
      throw named.get().wrong("and " + key + "-file are both set. Keep one");
    }
    if (named.isPresent() && !named.get().isReference()) {
      throw named
          .get()
          .wrong(
              "may not stand in this file. Use "
                  + key
                  + "-file, or ${NAME} for an environment variable");
    }
    return named.map(Setting::text).or(() -> file.map(Section::firstLine)).map(Secret::new);
  }

  private static String firstLine(Setting file) {
    return file.fileText()
        .replace("\uFEFF", "")
        .lines()
        .findFirst()
        .orElseThrow(() -> file.wrong("names an empty file"));
  }

  public BadSetting wrong(String cause) {
    return self.wrong(cause);
  }
}

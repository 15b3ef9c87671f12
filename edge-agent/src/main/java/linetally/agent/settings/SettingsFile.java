package linetally.agent.settings;

import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** A configuration file, with the environment that its {@code ${NAME}} references read. */
public record SettingsFile(Path path, Map<String, String> environment) {
  private static final int MAX_CHARACTERS = 1024 * 1024;

  public Section read() {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(MAX_CHARACTERS);
    options.setMergeOnCompose(true);
    try (Reader reader = new UnicodeReader(Files.newInputStream(path))) {
      Node root = new Yaml(options).compose(reader);
      if (root == null) {
        throw wrong(1, "the file is empty. It needs site, agent, data, connections and routes");
      }
      return new Setting(this, "the file", root).section();
    } catch (MarkedYAMLException e) {
      // The library's own message quotes the line, which may hold a secret.
      Mark mark = e.getProblemMark();
      Mark context = e.getContextMark();
      throw wrong(
          mark == null ? 1 : mark.getLine() + 1,
          "not valid YAML: "
              + e.getProblem()
              + (mark != null && mark.get_snippet().contains("\u00A0")
                  ? ", and the line has a no-break space where a plain one belongs"
                  : "")
              + (context == null
                  ? ""
                  : ", %s from line %d".formatted(e.getContext(), context.getLine() + 1)));
    } catch (YAMLException e) {
      throw new BadSetting(
          path
              + ": "
              + (e.getCause() instanceof CharacterCodingException
                  ? "the file is not UTF-8 text. Save it as UTF-8."
                  : e.getMessage()));
    } catch (NoSuchFileException e) {
      throw new BadSetting(
          path
              + ": there is no such file. Name the configuration with --config or"
              + " EDGE_AGENT_CONFIG.");
    } catch (IOException e) {
      throw new BadSetting(path + ": the file cannot be read (" + e + ").");
    }
  }

  BadSetting wrong(int line, String cause) {
    return new BadSetting(path + ":" + line + ": " + cause + (cause.endsWith("?") ? "" : "."));
  }
}

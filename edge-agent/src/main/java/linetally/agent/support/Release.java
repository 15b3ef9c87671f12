package linetally.agent.support;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/**
 * Which build this is.
 *
 * @param commit it ends in {@code -changed} if the sources were not those of the commit
 */
public record Release(String version, String commit) {
  public static final Release THIS = read();

  private static Release read() {
    Properties git = new Properties();
    // A build from an archive of the sources has no such file.
    try (InputStream in = Release.class.getResourceAsStream("git.properties")) {
      git.load(requireNonNullElse(in, InputStream.nullInputStream()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Release(
        git.getProperty(
            "git.build.version",
            requireNonNullElse(
                Release.class.getPackage().getImplementationVersion(), "unpackaged")),
        git.getProperty("git.commit.id.abbrev", "unknown")
            + (Boolean.parseBoolean(git.getProperty("git.dirty")) ? "-changed" : ""));
  }

  @Override
  public String toString() {
    return version + " (commit " + commit + ")";
  }
}

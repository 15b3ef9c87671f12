package linetally.agent.review.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * The agent's files are private by default. Those for plant IT get the access and the group of the
 * folder that they are in. A folder gets them only once it is filled: a change of its mode ends its
 * setgid bit, by which new files inherit a group that the agent is not in.
 */
public final class Sharing {
  private Sharing() {}

  public static Path likeItsFolder(Path path) {
    try {
      PosixFileAttributes folder =
          Files.readAttributes(
              requireNonNull(path.toAbsolutePath().getParent()), PosixFileAttributes.class);
      Set<PosixFilePermission> access = new HashSet<>(folder.permissions());
      if (!Files.isDirectory(path)) {
        access.removeAll(
            Set.of(
                PosixFilePermission.OWNER_EXECUTE,
                PosixFilePermission.GROUP_EXECUTE,
                PosixFilePermission.OTHERS_EXECUTE));
      }
      // A folder that anyone may write to, such as /tmp, does not make its files anyone's to
      // change.
      access.remove(PosixFilePermission.OTHERS_WRITE);
      Files.setPosixFilePermissions(path, access);
      Files.getFileAttributeView(path, PosixFileAttributeView.class).setGroup(folder.group());
    } catch (IOException | UnsupportedOperationException e) {
      LoggerFactory.getLogger(Sharing.class).debug("The share sets its own permissions", e);
    }
    return path;
  }
}

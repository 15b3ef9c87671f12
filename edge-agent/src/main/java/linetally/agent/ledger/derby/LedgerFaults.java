package linetally.agent.ledger.derby;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.support.Failures;
import org.apache.derby.shared.common.error.StandardException;
import org.slf4j.LoggerFactory;

/** Tells damage from a full or read-only disk and from a second agent, and says what to do. */
record LedgerFaults(Path data, Path folder) {
  /** A file that keeps the next start from running into the same damage. */
  static final String NOTE = "damaged";

  private static final String DO_NOT_DELETE =
      " Do not delete anything in it, least of all its log folder: it may hold events that exist"
          + " nowhere else.";

  LedgerFault atStart(Throwable failure) {
    Set<String> states = states(failure);
    if (states.contains("XSDB6")) {
      return new LedgerFault.InUse(
          "Another process has the ledger in %s open. Stop that agent first, or wait until it has started."
              .formatted(data),
          failure);
    }
    if (isDiskFull(failure)) {
      return new LedgerFault(
          "The ledger in %s cannot be opened, and its disk is full. Free some space, and it goes on where it stopped."
                  .formatted(data)
              + DO_NOT_DELETE,
          failure);
    }
    if (Throwables.getRootCause(failure) instanceof Error
        || Throwables.getStackTraceAsString(failure)
            .matches("(?s).*(Too many open files|quota exceeded).*")) {
      return new LedgerFault(
          "The ledger in %s cannot be opened (%s). Check this user's limits, then start the agent again."
              .formatted(data, cause(failure)),
          failure);
    }
    return isReadOnly(states) ? readOnly(folder) : damaged(cause(failure), failure);
  }

  /** For a failure of the open ledger. Damage is noted for the next start. */
  LedgerFault atWork(Throwable failure) {
    // Derby has started read-only, which a full disk also makes it do.
    if (isReadOnly(states(failure))) {
      return atStart(failure);
    }
    if (isDiskFull(failure) || !showsDamage(failure)) {
      return new LedgerFault(
          "The ledger cannot be written (%s). Check the disk's free space and health, then start the agent again."
              .formatted(Throwables.getRootCause(failure)),
          failure);
    }
    try {
      Files.writeString(folder.resolve(NOTE), cause(failure));
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
    return damaged(cause(failure), failure);
  }

  /** Refuses a ledger in which an earlier run has met damage. */
  void checkNote() {
    try {
      String cause = new String(Files.readAllBytes(folder.resolve(NOTE)), UTF_8);
      throw damaged(cause, new Damage(cause));
    } catch (NoSuchFileException e) {
      LoggerFactory.getLogger(LedgerFaults.class).trace("No damage is noted", e);
    } catch (IOException e) {
      throw atStart(e);
    }
  }

  private LedgerFault damaged(String cause, Throwable failure) {
    String mustHold =
        HighWaterMark.read(folder)
            .filter(level -> level.events() > 0)
            .map(level -> " It has acknowledged %d events in all.".formatted(level.events()))
            .orElse("");
    return new LedgerFault.Damaged(
        "The ledger in %s is damaged: %s.%s Check the disk, then run: edge-agent ledger salvage."
                .formatted(data, cause, mustHold)
            + DO_NOT_DELETE,
        failure);
  }

  LedgerFault readOnly(Path file) {
    return new LedgerFault(
        "The ledger is read-only: %s cannot be written. Check that its disk is mounted for writing and has room, and that this user owns %s."
                .formatted(file, data)
            + DO_NOT_DELETE);
  }

  static boolean namesABadPage(Throwable failure) {
    return !Collections.disjoint(states(failure), Set.of("XSDB1", "XSDB2", "XSDBB", "XSDG2"));
  }

  private static boolean isReadOnly(Set<String> states) {
    return states.contains("25502") || states.contains("40XD1");
  }

  private boolean isDiskFull(Throwable failure) {
    return data.toFile().getUsableSpace() < 16 * 1024 * 1024
        || Throwables.getStackTraceAsString(failure).contains("No space left");
  }

  /** Whatever else goes wrong inside Derby does, but for a failed write and a refused statement. */
  private static boolean showsDamage(Throwable failure) {
    Throwable root = Throwables.getRootCause(failure);
    if (failure instanceof Damage || root instanceof EOFException) {
      return true;
    }
    return !(root instanceof IOException || root instanceof Error)
        && states(failure).stream().noneMatch(state -> state.matches("2[23].*"))
        && Stream.of(root.getStackTrace())
            .anyMatch(frame -> frame.getClassName().startsWith("org.apache.derby"));
  }

  private static String cause(Throwable failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof Damage) {
        return String.valueOf(cause.getMessage());
      }
    }
    // Derby forgets a wrong checksum, stops half of itself, and then fails on what it has stopped.
    return Throwables.getRootCause(failure) instanceof NullPointerException
        ? "a page cannot be read, and derby.log there says which"
        : Ascii.truncate(
            Failures.describe(failure).replaceFirst("(, page dump|, expected=).*|\\.$", ""),
            200,
            "...");
  }

  private static Set<String> states(Throwable failure) {
    Set<String> states = new HashSet<>();
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof SQLException sql) {
        states.add(String.valueOf(sql.getSQLState()));
      } else if (cause instanceof StandardException derby) {
        states.add(derby.getSQLState());
      }
    }
    return states;
  }
}

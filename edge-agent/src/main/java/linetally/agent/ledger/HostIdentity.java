package linetally.agent.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a ledger runs. One that finds itself elsewhere has been moved, or copied. */
public record HostIdentity(String agent, String machine, String folder) {
  /** A PC without a machine id is told from others only by the agent's name and the folder. */
  public static HostIdentity here(String agent, Path data) throws IOException {
    Path id = Path.of("/etc/machine-id");
    // The id itself is meant to stay private.
    String machine = "";
    if (Files.isReadable(id)) {
      String salted = "linetally " + Files.readString(id);
      machine = Hashing.sha256().hashString(salted, UTF_8).toString().substring(0, 16);
    }
    return new HostIdentity(
        agent, machine, Ascii.truncate(data.toRealPath().toString(), 1_000, "..."));
  }

  /** This place, as it is described to someone at another. */
  public String seenFrom(HostIdentity here) {
    return "agent %s in %s%s"
        .formatted(agent, folder, machine.equals(here.machine) ? "" : " on another PC");
  }
}

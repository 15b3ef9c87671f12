package linetally.agent.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.List;
import linetally.agent.rules.Policy;
import org.jspecify.annotations.Nullable;

/**
 * Where one kind of event goes.
 *
 * @param store absent only if the target's reply names the entry
 * @param compare the fields of {@code data} that an entry must agree with
 */
public record Route(
    String name, Target target, @Nullable Store store, List<String> compare, Policy policy) {
  /** A short digest of the target's destination, which each attempt records. */
  public String destination() {
    return Hashing.sha256().hashString(target.destination(), UTF_8).toString().substring(0, 12);
  }
}

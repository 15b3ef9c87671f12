package linetally.agent.ledger;

import java.util.Objects;
import linetally.agent.rules.History;
import linetally.agent.rules.Reason;
import org.jspecify.annotations.Nullable;

/** The cases of one route that have the same reason, and the same incident or none. */
public record CaseGroup(String route, Reason reason, @Nullable String incident) {
  public boolean holds(History history) {
    return history.status().reason() == reason && Objects.equals(history.incident(), incident);
  }
}

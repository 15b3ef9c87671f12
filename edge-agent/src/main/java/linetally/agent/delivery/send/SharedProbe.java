package linetally.agent.delivery.send;

import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import linetally.agent.rules.PathProof;

/** One consumer may serve all routes to a store, so they have one probe at a time between them. */
public final class SharedProbe {
  private final Set<String> spentBy = new TreeSet<>();

  /** Notes whether a route's token is spent. */
  public synchronized void note(String route, PathProof path) {
    spentBy.remove(route);
    if (path.token() > path.clear()) {
      spentBy.add(route);
    }
  }

  /** Whether the route may spend its token. The others then wait until its next note. */
  public synchronized boolean take(String route) {
    return otherThan(route).isEmpty() && (spentBy.add(route) || spentBy.contains(route));
  }

  /** Another route whose probe is not yet proven. */
  public synchronized Optional<String> otherThan(String route) {
    return spentBy.stream().filter(other -> !other.equals(route)).findFirst();
  }
}

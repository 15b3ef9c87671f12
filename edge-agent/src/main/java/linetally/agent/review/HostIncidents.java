package linetally.agent.review;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import linetally.agent.ledger.Incident;
import linetally.agent.rules.Words;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open incidents that belong to no route. Each is logged when it starts and when it ends. */
public final class HostIncidents {
  private static final Logger LOG = LoggerFactory.getLogger(HostIncidents.class);

  private final Map<Incident.Kind, Incident> open = new EnumMap<>(Incident.Kind.class);

  public synchronized void raise(Incident.Kind kind, String message) {
    Incident earlier = open.get(kind);
    open.put(
        kind,
        new Incident(
            Words.of(kind),
            kind,
            message,
            earlier == null ? System.currentTimeMillis() : earlier.since()));
    if (earlier == null) {
      LOG.warn("Incident {} began. {}", Words.of(kind), message);
    }
  }

  public synchronized void close(Incident.Kind kind) {
    if (open.remove(kind) != null) {
      LOG.info("Incident {} is over.", Words.of(kind));
    }
  }

  public synchronized List<Incident> open() {
    return List.copyOf(open.values());
  }
}

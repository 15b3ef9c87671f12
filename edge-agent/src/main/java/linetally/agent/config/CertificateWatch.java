package linetally.agent.config;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import linetally.agent.delivery.Causes;
import linetally.agent.delivery.Threads;
import linetally.agent.ledger.Incident;
import linetally.agent.opcua.UaEndpoint;
import linetally.agent.review.HostIncidents;

/** Keeps an incident open from 30 days before an OPC UA certificate expires. */
final class CertificateWatch implements AutoCloseable {
  private static final Duration WARNING = Duration.ofDays(30);

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(work -> Threads.daemon("certificates", work));

  CertificateWatch(List<UaEndpoint> endpoints, HostIncidents incidents) {
    if (!endpoints.isEmpty()) {
      var unused = thread.scheduleWithFixedDelay(() -> check(endpoints, incidents), 0, 60, SECONDS);
    }
  }

  private static void check(List<UaEndpoint> endpoints, HostIncidents incidents) {
    Set<String> warnings = new LinkedHashSet<>();
    for (UaEndpoint endpoint : endpoints) {
      try {
        warnings.addAll(endpoint.expiring(Instant.now().plus(WARNING)));
      } catch (IOException e) {
        warnings.add("A certificate's dates cannot be checked: " + Causes.of(e));
      }
    }
    if (warnings.isEmpty()) {
      incidents.close(Incident.Kind.CERTIFICATE_EXPIRES);
    } else {
      incidents.raise(Incident.Kind.CERTIFICATE_EXPIRES, String.join(" ", warnings));
    }
  }

  @Override
  public void close() {
    thread.shutdown();
  }
}

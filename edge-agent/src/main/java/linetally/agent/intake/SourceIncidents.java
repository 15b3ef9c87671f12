package linetally.agent.intake;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.ledger.Incident;
import linetally.agent.ledger.SourceState;
import linetally.agent.rules.Words;

/** A working copy of the incidents that a source keeps in the ledger. */
final class SourceIncidents {
  private final String source;
  private final long now;
  final List<Incident> open;
  long count;

  SourceIncidents(String source, SourceState state, long now) {
    this.source = source;
    this.now = now;
    this.open = new ArrayList<>(state.incidents());
    this.count = state.incidentCount();
  }

  static String idOf(String source, Incident.Kind kind) {
    return source.replaceAll("[^\\p{L}\\p{N}._-]", "_") + "-" + Words.of(kind);
  }

  /** The id of the open incident of this kind, which is opened if there is none. */
  String raise(Incident.Kind kind, String cause) {
    for (Incident incident : open) {
      if (incident.kind() == kind) {
        return incident.id();
      }
    }
    String id = idOf(source, kind) + "-" + ++count;
    String ending =
        kind == Incident.Kind.CLOCK_WRONG
            ? ""
            : " Once that is understood, run: edge-agent source clear '%s'".formatted(source);
    open.add(
        new Incident(
            id,
            kind,
            "Source %s: %s%s"
                .formatted(
                    source,
                    Ascii.truncate(
                        CharMatcher.javaIsoControl().replaceFrom(cause, ' '), 1_000, "..."),
                    ending),
            now));
    return id;
  }

  void close(Incident.Kind kind) {
    open.removeIf(incident -> incident.kind() == kind);
  }
}

package linetally.agent.rules;

/** A recorded lookup, with the moment that its answer came. */
public record RecordedLookup(RouteTime at, HistoryEvent.LookedUp answer) {
  public LookupResult result() {
    return answer.result();
  }

  boolean is(LookupResult.Kind kind) {
    return answer.result().kind() == kind;
  }
}

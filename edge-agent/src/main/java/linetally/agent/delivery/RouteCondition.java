package linetally.agent.delivery;

/** What a route is doing. */
public enum RouteCondition {
  /** It waits one sync delay after the start, and checks the events that it inherited. */
  STARTING,
  CONNECTING,
  RUNNING,
  PAUSED,
  /** Its sends do not show in the store, so it sends only a test send now and then. */
  SILENT,
  /** Its target or its store is down, or refuses. */
  BLOCKED
}

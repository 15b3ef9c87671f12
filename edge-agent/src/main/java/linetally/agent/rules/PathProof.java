package linetally.agent.rules;

/**
 * Which of a route's sends are known to have come through the path to the store, and its one token.
 * Sends are numbered in the order in which they left. {@link RepeatRule} says how this is used.
 *
 * @param beforeRun the last send before this run. A ledger that went back, or was lost, has made
 *     sends that it does not know. They stand just behind this one.
 * @param latest the latest send that is proven
 * @param pausing a proven send, and when it will have been so for a sync delay
 * @param clear the latest send that has been proven for a sync delay
 * @param token the send that the token was last spent on, or 0. For a lost past, the next one.
 */
public record PathProof(long beforeRun, long latest, Pause pausing, long clear, long token) {
  /** Sends that were just ahead of a proven one may take a sync delay longer to show. */
  public record Pause(long send, long until) {
    private static final Pause NONE = new Pause(0, 0);
  }

  static PathProof atStart(long sends, long token) {
    return new PathProof(sends, 0, Pause.NONE, 0, token);
  }

  /** The send that the token is spent on, as long as that is not proven. Otherwise 0. */
  public long unprovenToken() {
    return token <= latest ? 0 : token;
  }

  /** Whether a proof is waiting for its sync delay to pass. */
  public boolean pauses() {
    return clear < latest;
  }

  PathProof withToken(long send) {
    return new PathProof(beforeRun, latest, pausing, clear, send);
  }

  PathProof proven(long send) {
    return new PathProof(beforeRun, Math.max(latest, send), pausing, clear, token);
  }

  /** Nothing is proven after all. A token that has come back is spent again. */
  PathProof disproved() {
    return atStart(beforeRun, token);
  }

  PathProof pausedAgain() {
    return new PathProof(beforeRun, latest, Pause.NONE, 0, token);
  }

  PathProof at(RouteTime now, long syncDelay) {
    if (!pauses() || now.millis() < pausing.until) {
      return this;
    }
    Pause next = latest > pausing.send ? new Pause(latest, now.millis() + syncDelay) : pausing;
    return new PathProof(beforeRun, latest, next, pausing.send, token);
  }
}

package linetally.agent.rules;

/**
 * What the rules need to know about the route at one moment.
 *
 * @param lastSeenSend the latest of the route's sends whose event has been seen
 * @param suspended whether a contradicted declaration has stopped automatic resends
 * @param destination the digest of the target's present settings
 */
public record RouteEvidence(
    RouteTime now, long lastSeenSend, boolean suspended, String destination) {}

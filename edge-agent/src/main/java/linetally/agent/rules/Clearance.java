package linetally.agent.rules;

/**
 * What the last lookup allows. It clears one attempt, for a short time.
 *
 * @param attempts how many attempts the history had then
 * @param begun when the lookup began
 * @param until the route's time up to which its "not seen" is fresh
 */
public record Clearance(boolean lookupUnderWay, int attempts, long begun, long until) {
  public static final Clearance NONE = new Clearance(false, 0, -1, -1);
  public static final Clearance LOOKUP_UNDER_WAY = new Clearance(true, 0, -1, -1);
}

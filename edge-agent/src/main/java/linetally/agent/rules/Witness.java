package linetally.agent.rules;

/**
 * Another event of the route that was first sent in this run, and has been seen in the store.
 *
 * @param sent when its first attempt began
 * @param connected when the connection that carried it was first known to be up
 */
public record Witness(String actionId, long sent, long connected) {}

package linetally.agent.rules;

/**
 * Another event of the route that was first sent in this run, and has been seen in the store.
 *
 * @param sent when its first attempt began
 * @param connected when the connection that carried it was first known to be up
 */
public record Witness(String actionId, long sent, long connected) {
  /**
   * Only the first attempt that may have had an effect can be a witness: a later one's entry may be
   * an earlier one's.
   */
  public static boolean canBe(History before, SendResult result) {
    return before.lastEffective() == null && result.kind().mayHaveActed();
  }
}

package linetally.agent.review;

import java.util.List;
import java.util.Optional;
import linetally.agent.ledger.Delivery;
import linetally.agent.rules.Decision;
import linetally.agent.rules.DecisionRules;
import linetally.agent.rules.Reason;

/**
 * An event that waits for a person.
 *
 * @param evidence a token that changes whenever the evidence changes in a way that matters
 * @param decisions only those that are safe for it
 */
public record Case(
    Delivery delivery, Reason reason, String question, String evidence, List<Decision> decisions) {

  /** The event's case at this agent, if it is one. */
  public static Optional<Case> of(Delivery delivery, String agent) {
    Reason reason = delivery.history().status().reason();
    if (reason == null) {
      return Optional.empty();
    }
    var token = EvidenceToken.of(agent, delivery, delivery.history());
    String question = Questions.of(delivery, reason);
    return Optional.of(
        new Case(delivery, reason, question, token.toString(), DecisionRules.safeFor(reason)));
  }
}

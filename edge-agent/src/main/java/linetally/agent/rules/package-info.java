/**
 * The whole guarantee of delivery, with no I/O, clock or thread. A <i>delivery</i> is one event on
 * one route. Each rule is a function of its {@code History} and of the {@code RouteEvidence}.
 *
 * <p>Start with the table in {@code Rules}. {@code SendGate} makes every attempt, and {@code
 * ResendRules} says when one may be repeated. {@code PathRules} guards against a stalled consumer.
 */
package linetally.agent.rules;

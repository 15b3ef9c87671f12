package linetally.agent.review;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.ledger.Delivery;
import linetally.agent.rules.DecisionRules;
import linetally.agent.rules.History;

/**
 * The digest of what a person was shown, with its agent's name, so that one sheet can serve many
 * agents.
 *
 * @param route that of a delivery on an also route, and empty for an event's first
 */
public record EvidenceToken(String agent, String route, String digest) {
  private static final Pattern FORM =
      Pattern.compile("([^\\s/]{1,64})(?:/(\\S{1,64}))?\\.([A-Za-z]{16})");

  public EvidenceToken(String agent, String digest) {
    this(agent, "", digest);
  }

  /** For a delivery as it stands, or stood, with this history. */
  public static EvidenceToken of(String agent, Delivery delivery, History history) {
    return new EvidenceToken(
        agent,
        delivery.also() ? delivery.route() : "",
        DecisionRules.evidence(delivery.event().actionId(), history));
  }

  public static Optional<EvidenceToken> parse(String text) {
    Matcher matcher = FORM.matcher(text);
    return matcher.matches()
        ? Optional.of(
            new EvidenceToken(
                matcher.group(1),
                Strings.nullToEmpty(matcher.group(2)),
                Ascii.toUpperCase(matcher.group(3))))
        : Optional.empty();
  }

  boolean isOf(String name) {
    return agent.equalsIgnoreCase(name);
  }

  /** Whether it is about this one of an event's deliveries. */
  public boolean names(Delivery delivery) {
    return route.equalsIgnoreCase(delivery.also() ? delivery.route() : "");
  }

  @Override
  public String toString() {
    return agent + (route.isEmpty() ? "" : "/" + route) + "." + digest;
  }
}

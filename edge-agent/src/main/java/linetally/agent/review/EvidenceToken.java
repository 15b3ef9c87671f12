package linetally.agent.review;

import com.google.common.base.Ascii;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.event.ActionId;
import linetally.agent.rules.DecisionRules;
import linetally.agent.rules.History;

/**
 * The digest of what a person was shown, with its agent's name, so that one sheet can serve many
 * agents.
 */
public record EvidenceToken(String agent, String digest) {
  private static final Pattern FORM = Pattern.compile("(\\S{1,64})\\.([A-Za-z]{16})");

  public static EvidenceToken of(String agent, ActionId actionId, History history) {
    return new EvidenceToken(agent, DecisionRules.evidence(actionId, history));
  }

  static Optional<EvidenceToken> parse(String text) {
    Matcher matcher = FORM.matcher(text);
    return matcher.matches()
        ? Optional.of(new EvidenceToken(matcher.group(1), Ascii.toUpperCase(matcher.group(2))))
        : Optional.empty();
  }

  boolean isOf(String name) {
    return agent.equalsIgnoreCase(name);
  }

  @Override
  public String toString() {
    return agent + "." + digest;
  }
}

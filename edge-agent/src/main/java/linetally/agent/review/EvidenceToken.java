package linetally.agent.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.rules.History;
import linetally.agent.rules.Reason;
import linetally.agent.rules.RecordedLookup;

/**
 * A token for what a person was shown of a case. It changes with an attempt, a decision, an entry
 * or the kind of case, and not with another "not seen". It names its agent, so that one sheet can
 * serve many, and it ends in letters, so that no spreadsheet reads it as a number.
 */
public record EvidenceToken(String agent, String digest) {
  private static final Pattern FORM = Pattern.compile("(\\S{1,64})\\.([A-Za-z]{16})");

  public static EvidenceToken of(String agent, ActionId actionId, History history) {
    Reason reason = history.status().reason();
    RecordedLookup shown = history.shown();
    return digest(
        agent,
        String.join(
            "\n",
            actionId.text(),
            reason == null
                ? "null"
                : reason.isDoubt() ? "doubt" : Json.MAPPER.convertValue(reason, String.class),
            history.attempts().size() + " " + history.decisions().size(),
            history.hold() == null ? "" : history.hold().detail(),
            shown == null
                ? ""
                : shown.result().count()
                    + " "
                    + shown.result().entries()
                    + " "
                    + shown.result().detail()));
  }

  static EvidenceToken digest(String agent, CharSequence facts) {
    StringBuilder letters = new StringBuilder();
    for (byte one : Arrays.copyOf(Hashing.sha256().hashString(facts, UTF_8).asBytes(), 16)) {
      letters.append((char) ('A' + Byte.toUnsignedInt(one) % 26));
    }
    return new EvidenceToken(agent, letters.toString());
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

package linetally.agent.review;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import java.util.Locale;
import linetally.agent.event.Event;
import linetally.agent.event.Json;
import linetally.agent.support.Memory;

/** A piece of a serial or of another value, as a person types or scans it. */
public final class Fragment {
  private final String text;

  /** A station that stores a serial as a number drops the zeros that its label has in front. */
  private final String number;

  /** What an event's JSON must hold. Most events are ruled out by that, without being parsed. */
  private final String inJson;

  public Fragment(String typed) {
    text = fold(typed);
    number = text.matches("0+[1-9]\\d*") ? CharMatcher.is('0').trimLeadingFrom(text) : text;
    String quoted = new String(Json.bytes(TextNode.valueOf(number)), UTF_8);
    inJson = fold(quoted.substring(1, quoted.length() - 1));
  }

  private static String fold(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  /** Whether the event's id, or a value in its data, has it in any letter case. */
  public boolean isIn(Event event) {
    return fold(new String(event.json(), UTF_8)).contains(inJson)
        && Memory.PROCESS.during(
            event.treeSize(),
            () ->
                event
                    .fields()
                    .words()
                    .anyMatch(word -> fold(word).contains(text) || word.equals(number)));
  }
}

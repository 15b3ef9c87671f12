package linetally.agent.intake;

import linetally.agent.event.Fields;
import org.apache.commons.io.FilenameUtils;

/** Which events a route takes. In a glob, {@code *} is any text and {@code ?} any one character. */
public record Match(String type, String source) {
  public static final Match ALL = new Match("*", "*");

  boolean takes(Fields event) {
    return fits(type, event.type()) && fits(source, event.source());
  }

  private static boolean fits(String glob, String text) {
    return FilenameUtils.wildcardMatch(text, glob);
  }
}

package linetally.agent.intake;

import org.apache.commons.io.FilenameUtils;

/** Which events a route takes. In a glob, {@code *} is any text and {@code ?} any one character. */
public record RouteMatch(String type, String source) {
  public static final RouteMatch ALL = new RouteMatch("*", "*");

  public boolean takes(String eventType, String eventSource) {
    return fits(type, eventType) && fits(source, eventSource);
  }

  private static boolean fits(String glob, String text) {
    return FilenameUtils.wildcardMatch(text, glob);
  }
}

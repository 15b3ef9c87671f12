package linetally.agent.event;

import java.util.List;
import java.util.regex.Pattern;

/**
 * A text with names in braces, such as <code>{serial}</code>.
 *
 * @param literals the text around the names: one more than there are names
 */
public record Placeholders(String text, List<String> names, List<String> literals) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]+)}");

  /** Gives the text for a name. */
  public interface Values<X extends Exception> {
    String of(String name) throws X;
  }

  public static Placeholders of(String text) {
    return new Placeholders(
        text,
        PLACEHOLDER.matcher(text).results().map(match -> match.group(1)).toList(),
        List.of(PLACEHOLDER.split(text, -1)));
  }

  /** A value is put in as it is, and is never read for placeholders itself. */
  public <X extends Exception> String fill(Values<X> values) throws X {
    StringBuilder out = new StringBuilder(literals.get(0));
    for (int i = 0; i < names.size(); i++) {
      out.append(values.of(names.get(i))).append(literals.get(i + 1));
    }
    return out.toString();
  }

  @Override
  public String toString() {
    return text;
  }
}

package linetally.agent.event;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A text with placeholders such as {@code {data.serial}}. */
public final class Template {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{([^{}]*)}");
  private static final Pattern NAME =
      Pattern.compile("action_id|site|source|id|type|time|event|corrects|data(\\.[^.]+)*");

  private final String text;
  private final List<String> literals = new ArrayList<>();
  private final List<String> names = new ArrayList<>();

  /** Makes a value safe for the place that it goes to. */
  public interface Escape {
    String apply(String name, String value) throws BadEvent;
  }

  /**
   * Reads a template.
   *
   * @throws IllegalArgumentException if it has an unknown placeholder or a stray brace
   */
  public Template(String text) {
    this.text = text;
    Matcher matcher = PLACEHOLDER.matcher(text);
    int end = 0;
    while (matcher.find()) {
      if (!NAME.matcher(matcher.group(1)).matches()) {
        throw new IllegalArgumentException(
            matcher.group()
                + " is not a placeholder. Use {action_id}, {site}, {source}, {id}, {type}, {time},"
                + " {corrects}, {event} or {data.FIELD}");
      }
      literals.add(text.substring(end, matcher.start()));
      names.add(matcher.group(1));
      end = matcher.end();
    }
    literals.add(text.substring(end));
    if (literals.stream().anyMatch(part -> part.contains("{") || part.contains("}"))) {
      throw new IllegalArgumentException("it has a brace that belongs to no placeholder");
    }
  }

  /** The placeholders' names, in order. */
  public List<String> names() {
    return List.copyOf(names);
  }

  public String text(Fields event, Escape escape) throws BadEvent {
    StringBuilder out = new StringBuilder(literals.get(0));
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      JsonNode value = required(event, name);
      if (value.isNull()) {
        throw BadEvent.unfit(
            "The field %s is null, and \"%s\" needs a value for it.".formatted(name, text));
      }
      out.append(escape.apply(name, Json.text(value))).append(literals.get(i + 1));
    }
    return out.toString();
  }

  /** A template that is one placeholder keeps the value's type. Any other gives a string. */
  public JsonNode value(Fields event) throws BadEvent {
    if (names.size() == 1 && literals.get(0).isEmpty() && literals.get(1).isEmpty()) {
      return required(event, names.get(0));
    }
    return TextNode.valueOf(text(event, (name, value) -> value));
  }

  private static JsonNode required(Fields event, String name) throws BadEvent {
    JsonNode value = event.value(name);
    if (value.isMissingNode() && name.equals("corrects")) {
      return NullNode.getInstance();
    }
    if (value.isMissingNode()) {
      throw BadEvent.unfit("The event has no field %s, which its route needs.".formatted(name));
    }
    return value;
  }

  @Override
  public String toString() {
    return text;
  }
}

package linetally.agent.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** When two events say the same: key order, spacing and the spelling of a number aside. */
public final class Content {
  private Content() {}

  /** 16 bytes that stand for the value. Stored in the ledger, so the method may never change. */
  public static byte[] hash(JsonNode value) {
    return Arrays.copyOf(
        Hashing.sha256()
            .hashBytes(canonical(value, new StringBuilder(512)).toString().getBytes(UTF_8))
            .asBytes(),
        16);
  }

  public static boolean same(JsonNode a, JsonNode b) {
    return canonical(a, new StringBuilder()).compareTo(canonical(b, new StringBuilder())) == 0;
  }

  /** Names the first field in which an event differs from the recorded one, with both values. */
  public static Optional<String> difference(JsonNode recorded, JsonNode given) {
    return difference("", recorded, given);
  }

  private static Optional<String> difference(String path, JsonNode recorded, JsonNode given) {
    if (recorded.isObject() && given.isObject()) {
      NavigableSet<String> names = names(recorded);
      names.addAll(names(given));
      String prefix = path.isEmpty() ? "" : path + ".";
      return names.stream()
          .flatMap(
              name -> difference(prefix + name, recorded.path(name), given.path(name)).stream())
          .findFirst();
    }
    return same(recorded, given)
        ? Optional.empty()
        : Optional.of(
            "%s was recorded as %s and is now %s"
                .formatted(path, Json.quoted(recorded), Json.quoted(given)));
  }

  private static StringBuilder canonical(JsonNode value, StringBuilder out) {
    if (value.isObject()) {
      out.append('{');
      for (String name : names(value)) {
        canonical(value.path(name), out.append(name.length()).append(':').append(name));
      }
      return out.append('}');
    }
    if (value.isArray()) {
      out.append('[');
      value.forEach(item -> canonical(item, out));
      return out.append(']');
    }
    if (value.isTextual()) {
      return out.append('"')
          .append(value.textValue().length())
          .append(':')
          .append(value.textValue());
    }
    return out.append('=')
        .append(value.isNumber() ? value.decimalValue().stripTrailingZeros() : value.asText())
        .append(';');
  }

  private static NavigableSet<String> names(JsonNode object) {
    NavigableSet<String> names = new TreeSet<>();
    object.fieldNames().forEachRemaining(names::add);
    return names;
  }
}

package linetally.agent.adapter.http;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.common.net.PercentEscaper;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;
import linetally.agent.event.JsonTemplate;
import linetally.agent.event.Placeholders;
import linetally.agent.event.Template;
import linetally.agent.settings.Section;
import linetally.agent.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * How an event becomes a request. No value can leave its place in the path, a header or the body.
 *
 * @param body absent for the event as a CloudEvent
 */
record RequestTemplate(
    String method, Template path, Map<String, Template> headers, @Nullable JsonTemplate body) {
  private static final int MAX_PATH = 2_000;
  private static final int MAX_HEADER = 4_000;
  private static final PercentEscaper IN_URL = new PercentEscaper("-_.", false);
  private static final PercentEscaper IN_HEADER =
      new PercentEscaper(" !\"#$&'()*+,-./:;<=>?@[\\]^_`{|}~", false);
  private static final Pattern OURS =
      Pattern.compile(
          "(?i)host|content-length|transfer-encoding|connection|expect|upgrade|idempotency-key");

  private static final Pattern FIXED_PARAMETER = Pattern.compile("([?&][^=&{}]+=)[^&{}]+(?=&|$)");

  /** One event's request. Nobody changes the body. */
  record Request(String method, String path, Map<String, String> headers, ByteBuffer body) {}

  static RequestTemplate read(Section section) {
    Map<String, Template> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Section given = section.names("headers");
    for (String name : given.keys()) {
      if (!name.matches("[\\w!#$%&'*+.^`|~-]{1,100}") || OURS.matcher(name).matches()) {
        throw given.key(name).wrong(name + " is no header that can be set here");
      }
      if (!given.get(name).text().matches("[ -~]*")) {
        throw given.get(name).wrong("has characters that cannot stand in an HTTP header");
      }
      headers.put(name, given.get(name).as(Template::new));
    }
    return new RequestTemplate(
        Ascii.toUpperCase(section.oneOf("method", "post", "put", "patch")),
        section.get("path").as(RequestTemplate::path),
        headers,
        section.find("body").map(Setting::template).orElse(null));
  }

  private static Template path(String text) {
    if (!Placeholders.of(text)
        .fill(name -> "A")
        .matches("/([\\w.~!$&'()*+,;=:@/?-]|%\\p{XDigit}{2})*+")) {
      throw new IllegalArgumentException(
          "it starts with /, and has no space or other character that a URL writes with %");
    }
    return new Template(text);
  }

  Request of(Fields event) throws BadEvent {
    String filled =
        path.text(
            event,
            (name, value) -> {
              if (value.equals(".") || value.equals("..")) {
                throw BadEvent.unfit(
                    "The field %s is \"%s\", which in a path is a step to another place."
                        .formatted(name, value));
              }
              return escape(IN_URL, name, value, MAX_PATH);
            });
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.put("Content-Type", body == null ? "application/cloudevents+json" : "application/json");
    all.put("Idempotency-Key", event.event().actionId().text());
    for (Map.Entry<String, Template> header : headers.entrySet()) {
      all.put(
          header.getKey(),
          header
              .getValue()
              .text(event, (name, value) -> escape(IN_HEADER, name, value, MAX_HEADER)));
    }
    return new Request(
        method,
        filled,
        all,
        ByteBuffer.wrap(body == null ? event.event().cloudEvent() : Json.bytes(body.fill(event))));
  }

  private static String escape(PercentEscaper escaper, String name, String value, int most)
      throws BadEvent {
    String escaped = escaper.escape(value);
    if (escaped.length() > most) {
      throw BadEvent.unfit(
          "The field %s is too long for a URL or a header: at most %d characters fit."
              .formatted(name, most));
    }
    return escaped;
  }

  /**
   * A header without a placeholder may be a secret, so it is neither shown nor part of the
   * destination.
   */
  Map<String, Template> headersOfTheEvent() {
    return Maps.filterValues(headers, value -> !value.names().isEmpty());
  }

  /**
   * A request's path, without the values of those query parameters that may be secrets in that way.
   */
  String withoutKeys(String filled) {
    String shown = filled;
    for (MatchResult fixed : FIXED_PARAMETER.matcher(path.toString()).results().toList()) {
      shown = shown.replace(fixed.group(), fixed.group(1) + "...");
    }
    return shown;
  }
}

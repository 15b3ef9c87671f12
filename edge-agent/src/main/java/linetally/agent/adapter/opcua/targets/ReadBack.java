package linetally.agent.adapter.opcua.targets;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.Objects;
import linetally.agent.adapter.opcua.client.Statuses;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.UaValues;
import linetally.agent.event.Content;
import linetally.agent.event.Json;
import linetally.agent.rules.SendResult;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.LocalizedText;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.jspecify.annotations.Nullable;

/** Holds written tags against what they read. A PLC may cut or clamp a value, and answer Good. */
final class ReadBack {
  private ReadBack() {}

  /** Why the trigger must not be raised, if a tag does not hold its value. */
  static @Nullable SendResult fault(
      List<Tags.Tag> tags, List<Variant> written, List<DataValue> read) {
    for (int i = 0; i < written.size(); i++) {
      String name = tags.get(i).name();
      if (!read.get(i).getStatusCode().isGood()) {
        return SendResult.routeRejected(
            "%s reads %s, so its value cannot be checked. Let this user read it"
                .formatted(name, Statuses.name(read.get(i).getStatusCode())));
      }
      Object sent = plain(written.get(i).getValue());
      Object kept = plain(read.get(i).getValue().getValue());
      if (Objects.deepEquals(sent, kept)) {
        continue;
      }
      if (sent instanceof String whole
          && kept instanceof String start
          && !start.isEmpty()
          && whole.startsWith(start)) {
        return SendResult.eventRejected(
            "%s keeps only %d of the value's %d characters. Make the tag longer."
                .formatted(name, start.length(), whole.length()));
      }
      JsonNode shown = UaValues.json(read.get(i).getValue().getValue());
      if (shown.isMissingNode() || !Content.same(UaValues.json(written.get(i).getValue()), shown)) {
        return SendResult.eventRejected(
            "%s was written as %s and reads %s. Check the tag's type and limits, and that nothing else writes it."
                .formatted(
                    name,
                    Json.quoted(UaValues.json(written.get(i).getValue())),
                    Json.quoted(shown)));
      }
    }
    return null;
  }

  /** A PLC pads a text, and may give an empty one as none. */
  private static Object plain(@Nullable Object value) {
    Object bare = value instanceof LocalizedText text ? text.getText() : value;
    return bare == null
        ? ""
        : bare instanceof String text ? CharMatcher.anyOf(" \0").trimTrailingFrom(text) : bare;
  }
}

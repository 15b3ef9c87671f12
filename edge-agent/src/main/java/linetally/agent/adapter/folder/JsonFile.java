package linetally.agent.adapter.folder;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.JsonObjects;
import linetally.agent.intake.record.JsonRecords;

/** Reads the records of a JSON or JSON Lines file. */
final class JsonFile {
  private JsonFile() {}

  static Chunk read(OpenFile file, String name, Position from) throws IOException {
    OpenFile.Text text = file.textFrom(from.offset());
    JsonObjects objects =
        new JsonObjects(text, EventForm.MAX_BYTES).resumedAt(from.line(), (int) from.context());
    List<Row> rows = new ArrayList<>();
    Position next = from;
    while (!Chunk.isFull(rows, from, next)) {
      JsonObjects.Item item = objects.next();
      if (item == null || text.ended()) {
        return new Chunk(rows, next, item == null ? null : row(item, name), false);
      }
      rows.add(row(item, name));
      next =
          from.at(
              objects.readAhead() ? text.lastStart() : text.position(),
              objects.line(),
              objects.openArrays());
    }
    return new Chunk(rows, next, null, true);
  }

  private static Row row(JsonObjects.Item item, String name) {
    if (item instanceof JsonObjects.Item.Unreadable broken) {
      try {
        ResultFiles.checkText(broken.text());
        String identity = broken.text().isEmpty() ? name : broken.text();
        return new Row(item.line(), broken.text(), identity, null, broken.cause());
      } catch (BadEvent e) {
        return Row.unreadable(item.line(), broken.text(), e.getMessage());
      }
    }
    String json = ((JsonObjects.Item.Text) item).json();
    // The braces are part of the ids that unreadable records have in the ledger.
    String identity = "{}" + json;
    try {
      ResultFiles.checkEncoding(json);
      return new Row(item.line(), json, identity, JsonRecords.object(JsonRecords.parse(json)), "");
    } catch (BadEvent e) {
      return new Row(item.line(), json, identity, null, e.getMessage());
    }
  }
}

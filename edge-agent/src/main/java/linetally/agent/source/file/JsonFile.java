package linetally.agent.source.file;

import java.io.IOException;
import linetally.agent.event.BadEvent;
import linetally.agent.event.EventForm;
import linetally.agent.event.JsonObjects;
import linetally.agent.source.record.JsonRecords;
import linetally.agent.source.record.RecordMapping;

/** Reads the records of a JSON or JSON Lines file. */
final class JsonFile {
  private JsonFile() {}

  static Chunk read(RecordMapping mapping, OpenFile file, String name, Position from)
      throws IOException {
    OpenFile.Text text = file.textFrom(from.offset());
    JsonObjects objects =
        new JsonObjects(text, EventForm.MAX_BYTES).resumedAt(from.line(), (int) from.context());
    ChunkBuilder chunk = new ChunkBuilder(mapping, name, from);
    while (!chunk.isFull()) {
      JsonObjects.Item item = objects.next();
      if (item == null || text.ended()) {
        return chunk.atEnd(item == null ? null : row(item, name));
      }
      chunk.add(
          row(item, name),
          from.at(
              objects.readAhead() ? text.lastStart() : text.position(),
              objects.line(),
              objects.openArrays()));
    }
    return chunk.full();
  }

  private static Row row(JsonObjects.Item item, String name) {
    if (item instanceof JsonObjects.Item.Unreadable broken) {
      try {
        ResultFiles.checkText(broken.text());
        String identity = broken.text().isEmpty() ? name : broken.text();
        return Row.of(item.line(), broken.text(), identity, null, broken.cause());
      } catch (BadEvent e) {
        return Row.unreadable(item.line(), broken.text(), e.getMessage());
      }
    }
    String json = ((JsonObjects.Item.Text) item).json();
    // The braces are part of the ids that unreadable records have in the ledger.
    String identity = "{}" + json;
    try {
      ResultFiles.checkEncoding(json);
      return Row.of(item.line(), json, identity, JsonRecords.object(JsonRecords.parse(json)), "");
    } catch (BadEvent e) {
      return Row.of(item.line(), json, identity, null, e.getMessage());
    }
  }
}

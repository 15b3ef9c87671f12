package linetally.simulator.plant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;

/**
 * One of a PLC's tags.
 *
 * @param name for a site's own tag, its whole node id
 * @param value what each part puts there, with placeholders; or a missing node
 */
record Tag(Plc plc, String name, String type, JsonNode value) {
  Tag(Plc plc, String name, String type) {
    this(plc, name, type, MissingNode.getInstance());
  }

  void set(Object given) {
    plc.set(name, plc.types().value(type, TextNode.valueOf(given.toString())));
  }

  /** Gives it what it has before anything is written. */
  void clear() {
    plc.set(name, plc.types().value(type, MissingNode.getInstance()));
  }

  Object valueFor(Part part) {
    return plc.types().value(type, part.fill(value));
  }

  long number() {
    return plc.get(name) instanceof Boolean bit ? (bit ? 1 : 0) : plc.number(name);
  }

  JsonNode json() {
    return plc.types().json(type, plc.get(name));
  }

  /** The first value that an integer tag cannot have. */
  long limit() {
    return switch (plc.types().builtIn(type)) {
      case SByte -> 1L << 7;
      case Byte -> 1L << 8;
      case Int16 -> 1L << 15;
      case UInt16 -> 1L << 16;
      case Int32 -> 1L << 31;
      case UInt32 -> 1L << 32;
      case Int64, UInt64 -> Long.MAX_VALUE;
      default ->
          throw new IllegalArgumentException(name + " must be an integer, and is of type " + type);
    };
  }
}

package linetally.agent.adapter.spi;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import linetally.agent.event.ActionId;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Fields;
import linetally.agent.event.Json;

/** What a route writes to. Only its check blocks, and nothing in a target repeats a send. */
public interface Target extends AutoCloseable {
  /** Everything in the settings that fixes an event's bytes and where they go. */
  String destination();

  /** How many events it can take at once. */
  default int window() {
    return Integer.MAX_VALUE;
  }

  /**
   * Where the event would go, such as its topic. Any thread may ask, connected or not.
   *
   * @throws BadEvent if the event lacks a field, or cannot fit
   */
  String address(Fields event) throws BadEvent;

  /** What it would send for the event, for a person to read. It needs no connection. */
  default JsonNode preview(Fields event) throws BadEvent {
    return Json.object().put("address", address(event));
  }

  /** The JSON that a receiver gets for the event, if this target sends any. Any thread may ask. */
  default Optional<byte[]> message(Fields event) {
    return Optional.empty();
  }

  /** Present if it has a guard table. */
  default Optional<Guard> guard() {
    return Optional.empty();
  }

  /**
   * Whether the event's last attempt was refused in a way that may be its own fault or the route's,
   * and no other event has passed since. Others must then be tried. Any thread may ask.
   */
  default boolean awaitsOthers(ActionId actionId) {
    return false;
  }

  /** Of the events that await others, those with one number wait for the same lock. */
  default int lockGroup(ActionId actionId) {
    return 0;
  }

  /** Ends the pause before the next try to connect. */
  default void connectNow() {}

  /** A sentence, once, when another client seems to use the target under this one's identity. */
  default Optional<String> rival() {
    return Optional.empty();
  }

  /** The state of its connection. The first call starts to connect. It reconnects by itself. */
  ConnectionState state();

  /** What is wrong with its nodes, once its connection is up. It blocks, and writes nothing. */
  default List<String> check() {
    return List.of();
  }

  /** What a check has found that works, and may give trouble. */
  default List<String> warnings() {
    return List.of();
  }

  /** The same, given that these fields of {@code data} come from floating-point tags. */
  default List<String> warningsOfFloats(Set<String> fields) {
    return List.of();
  }

  /** What a check without a fault has shown, as a sentence. */
  String checked();

  @Override
  default void close() {}
}

package linetally.agent.stations;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import linetally.agent.event.ActionId;
import linetally.agent.event.Fields;
import linetally.agent.ledger.NewEvent;

/** What becomes of the events that a source has recorded. */
abstract class WayToStore {
  /**
   * What an event stands for.
   *
   * @param cutRow the part whose row the source may have taken for whole, or -1
   */
  record Content(Fields event, List<Integer> parts, int cutRow, boolean hasRightValues) {}

  final List<Content> store = new ArrayList<>();

  /** What the present ledger has. */
  Map<ActionId, Content> recorded = new LinkedHashMap<>();

  abstract void record(NewEvent newEvent, Content content);

  abstract void start();

  abstract void stop();

  /**
   * Lets time pass.
   *
   * @param resumes whether the agent runs, and a person would resume a restored route
   */
  abstract void pass(long millis, boolean resumes);

  /** Lets all that is under way come to its end. */
  abstract void finish();

  abstract void rebuild();

  /** Makes a backup, and returns what restores it. */
  abstract Runnable backUp();

  abstract boolean isCase(ActionId actionId);

  /** Whether it is a case, or still on its way. */
  abstract boolean isOpen(ActionId actionId);

  boolean hasCases() {
    return recorded.keySet().stream().anyMatch(this::isCase);
  }
}

package linetally.agent.source.polling;

import linetally.agent.ledger.SourceState;
import linetally.agent.source.SourceContext;

/** Notices a source that commits nothing and does not catch up either, whatever the cause. */
final class Standstill {
  /** Leaves time to show within a minute. */
  private static final long LIMIT = 50_000;

  private final SourceContext context;
  private SourceState state;
  private long movedAt;

  Standstill(SourceContext context) {
    this.context = context;
    this.state = context.state();
    this.movedAt = context.clocks().monotonic();
  }

  /**
   * Any thread may call this, since a poll may hang.
   *
   * @param pause how long the source has asked to wait between its polls
   * @param polling whether a poll is under way
   */
  synchronized void check(long pause, boolean polling) {
    long now = context.clocks().monotonic();
    SourceState present = context.state();
    boolean excused =
        !context.hasRoom()
            || context.health().cannotBeRead()
            || (!polling && !context.waitsFor().isEmpty());
    if (excused || !present.equals(state)) {
      movedAt = now;
    }
    state = present;
    context.health().standsStill(now - movedAt > LIMIT + pause);
  }
}

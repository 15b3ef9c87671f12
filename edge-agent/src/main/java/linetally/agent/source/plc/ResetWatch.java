package linetally.agent.source.plc;

import com.fasterxml.jackson.annotation.JsonProperty;
import linetally.agent.event.Json;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.Fingerprint;
import org.jspecify.annotations.Nullable;

/** Holds a counter's resets against those that the site has declared. */
final class ResetWatch {
  /** Has a {@link Run}. */
  private static final String MARK = "/reset-with";

  /**
   * What the present count belongs to. Its JSON is its stored form.
   *
   * @param value a digest of the field that {@code reset-with} names
   * @param early whether the counter was reset, and that field has not changed yet
   * @param changedAt when that field last changed, in epoch milliseconds, or 0
   */
  record Run(
      @JsonProperty("value") String value,
      @JsonProperty("early") boolean early,
      @JsonProperty("changedAt") long changedAt) {}

  private final SourceContext context;
  private final PlannedResets resets;
  private @Nullable Run run;
  private @Nullable String value;
  private long changedAt;

  ResetWatch(SourceContext context, PlannedResets resets) {
    this.context = context;
    this.resets = resets;
    this.run = context.mark(MARK).map(json -> Json.read(json, Run.class)).orElse(null);
    this.changedAt = run == null ? 0 : run.changedAt();
  }

  /** Takes in the fields of a reading, before it is judged. */
  void see(FieldValues fields) {
    if (resets.with() != null && fields.fault().isEmpty()) {
      String present = Fingerprint.shortDigest(fields.data().path(resets.with()).toString());
      String before = value == null && run != null ? run.value() : value;
      changedAt = before == null || before.equals(present) ? changedAt : context.clocks().wall();
      value = present;
    }
  }

  private boolean hasChanged() {
    return value != null && (run == null || !run.value().equals(value));
  }

  /** Whether a reset in the last so many milliseconds is a planned one. */
  boolean isPlanned(long elapsed) {
    long now = context.clocks().wall();
    return resets.isWithin(now - elapsed - PlannedResets.NEAR, now + PlannedResets.NEAR)
        || hasChanged()
        || (value != null && changedAt >= now - elapsed - PlannedResets.NEAR);
  }

  /** Whether the counter can have been reset in the last so many milliseconds. */
  boolean isPossible(long elapsed) {
    return !resets.declared() || !context.trustsDeclarations() || isPlanned(elapsed);
  }

  /** Whether a reset that was just seen is meant. The field may change up to the next part. */
  boolean isMeant(long elapsed) {
    return context.trustsDeclarations() && (resets.with() != null || isPlanned(elapsed));
  }

  /** The counter was reset in the last so many milliseconds. */
  SourceBatch wasReset(SourceBatch batch, long elapsed) {
    boolean planned = isPlanned(elapsed);
    if (value != null) {
      return keep(batch, new Run(value, !planned, changedAt));
    }
    return planned || !resets.declared()
        ? batch
        : batch.contradicts(contradiction("at a time that the setting resets does not name"));
  }

  /** The counter has risen. */
  void rose(SourceBatch batch) {
    if (value != null) {
      boolean unplanned = run != null && run.early() && !hasChanged();
      if (unplanned) {
        batch.contradicts(contradiction("though " + resets.with() + " has not changed"));
      }
      if (unplanned && !batch.hasGap()) {
        batch.gap(
            context
                .gap(
                    "The counter was reset, though %s has not changed. A part just before that reset would not have been observed."
                        .formatted(resets.with()))
                .missing(0, null));
      }
      keep(batch, new Run(value, false, changedAt));
    }
  }

  /** The counter stands at a value. At 0 it belongs to whatever the field shows. */
  SourceBatch stands(SourceBatch batch, long count) {
    if (value == null || (run != null && !(count == 0 && hasChanged()))) {
      return batch;
    }
    return keep(batch, new Run(value, false, changedAt));
  }

  private SourceBatch keep(SourceBatch batch, Run next) {
    if (!next.equals(run)) {
      run = next;
      batch.mark(MARK, Json.write(next));
    }
    return batch;
  }

  private static String contradiction(String when) {
    return "the counter was reset "
        + when
        + ". Each time in which a reset could hide is a gap from now on. Correct the setting if"
        + " this will happen again.";
  }
}

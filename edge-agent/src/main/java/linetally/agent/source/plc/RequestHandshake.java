package linetally.agent.source.plc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import linetally.agent.ledger.Gap;
import linetally.agent.source.SourceBatch;
import linetally.agent.source.SourceContext;
import linetally.agent.source.record.TagMapping;
import org.jspecify.annotations.Nullable;

/**
 * Takes the parts of a station that raises a Boolean request, and waits. The agent answers by
 * raising an acknowledgement, or by lowering the request. It misses nothing while the station waits
 * for that and keeps its queue.
 *
 * <p>Each phase is in the ledger before the write that follows from it, so a kill changes nothing.
 *
 * <pre>
 * ledger  request  ack
 * free    1        0    a new part: commit it as taken, and answer
 * taken   1        0    the same part: answer again; another: as above; or unclear: hold it
 * taken   1        1    wait for the station
 * taken   0        any  commit free, and lower the acknowledgement
 * free    0        1    lower the acknowledgement
 * free    1        1    something else has acknowledged it: hold it, with a gap
 * </pre>
 */
public final class RequestHandshake implements Poller {
  /** A server may show a written value only after the PLC's next cycle, or its own next scan. */
  static final long WRITE_SHOWS = 2_000;

  /** A station that takes longer to lower its request is stuck. */
  private static final long STATION_ANSWERS = 10_000;

  /** After so many answers that have not shown, the agent tries only once a minute. */
  private static final int MAX_UNSEEN = 5;

  private final SourceContext context;
  private final RequestParts parts;
  private final HandoverPace pace;

  /** When this run answered the taken part, by the monotonic clock. */
  private @Nullable Long answeredAt;

  /** Whether the station was seen to have that answer, or has restarted since. */
  private boolean answerSeen;

  /** Whether the acknowledgement was seen to be low since the last part. */
  private boolean ackSeenLow;

  /** The longest that an answer has taken to show in this run. */
  private @Nullable Long slowest;

  private int unseen;
  private long waitingSince;

  public RequestHandshake(SourceContext context, TagMapping mapping) {
    this.context = context;
    this.parts = new RequestParts(context, mapping);
    this.pace = new HandoverPace(context);
  }

  @Override
  public long poll(StationTags tags) throws IOException {
    boolean interrupted = pace.begin();
    StationTags.Numbers bits = tags.numbers();
    RequestParts.Cursor cursor =
        pace.isRestored() ? null : context.cursor(RequestParts.Cursor.class).orElse(null);
    boolean waits = cursor != null && cursor.taken() && isHigh(bits.ack());
    StationTags.Reading reading =
        cursor == null || interrupted || (bits.sequence() == 1 && !waits) ? tags.part(bits) : null;
    bits = reading == null ? bits : reading.numbers();
    boolean request = bits.sequence() == 1;
    boolean ack = isHigh(bits.ack());
    SourceBatch batch = context.batchOfTags();
    boolean answers = request && !ack;
    if (answeredAt != null && !answerSeen && !answers) {
      slowest = Math.max(requireNonNullElse(slowest, 0L), context.elapsed() - answeredAt);
    }
    if (cursor == null) {
      // A restored ledger no longer knows the phase. But a restart since then is still a restart.
      context
          .cursor(RequestParts.Cursor.class)
          .ifPresent(old -> noteEpoch(old, requireNonNull(reading).numbers(), batch));
      meet(requireNonNull(reading), request, ack, batch);
    } else {
      boolean restarted = noteEpoch(cursor, bits, batch);
      if (!request) {
        withoutRequest(cursor, bits, interrupted ? reading : null, batch);
      } else if (ack && !cursor.taken()) {
        batch.gap(acknowledgedElsewhere());
        parts.hold(
            requireNonNull(reading),
            "It was acknowledged before this ledger had it. Another agent may have counted it.",
            batch);
      } else if (ack && reading != null && parts.at(reading).isOtherThan(cursor)) {
        batch.gap(
            context.gap(
                "The station has presented another part while the acknowledgement was still true."
                    + " It may have handed over more in that way."));
        parts.hold(reading, "It came while the last part's acknowledgement was still true.", batch);
      } else if (!ack) {
        answers = withRequest(cursor, requireNonNull(reading), restarted, batch);
      }
    }
    if (batch.cursor() != null || batch.hasGap()) {
      context.commit(batch);
    }
    if (!batch.items().isEmpty() || !request) {
      answeredAt = null;
      answerSeen = false;
      ackSeenLow = !request && !ack;
    }
    if (interrupted || !(request && ack)) {
      waitingSince = context.elapsed();
    }
    pace.read();
    return answer(tags, bits, answers);
  }

  private static boolean isHigh(@Nullable Long bit) {
    return bit != null && bit == 1;
  }

  private long answer(StationTags tags, StationTags.Numbers bits, boolean answers)
      throws IOException {
    boolean request = bits.sequence() == 1;
    boolean ack = isHigh(bits.ack());
    if (answers) {
      answeredAt = null;
      tags.acknowledge(bits.ack() == null ? 0 : 1);
      answeredAt = context.elapsed();
      pace.answered();
      // At once, so that it sees the answer before the station's next cycle does.
      return 0;
    }
    if (request && !ack) {
      return awaitOwnWrite(bits);
    }
    unseen = 0;
    answerSeen |= request;
    if (request && context.elapsed() - waitingSince > STATION_ANSWERS) {
      throw new IOException(
          "the request stays true after its acknowledgement. Check that the PLC runs, lowers the"
              + " request, and waits for the acknowledgement to fall before the next.");
    }
    if (ack && !request) {
      tags.acknowledge(0);
      pace.answered();
    }
    return pace.isBusy() ? pace.whileBusy() : request ? 200 : pace.whileIdle();
  }

  private long awaitOwnWrite(StationTags.Numbers bits) throws IOException {
    if (unseen >= MAX_UNSEEN) {
      throw new IOException(
          (bits.ack() == null
                  ? "the request is true again at once after the agent has lowered it"
                  : "the acknowledgement does not stay true")
              + ", and the fields stay the same. Check that the PLC's program does not write that"
              + " tag in every cycle.");
    }
    return 50;
  }

  private void meet(StationTags.Reading reading, boolean request, boolean ack, SourceBatch batch) {
    if (request && !ack) {
      parts.addFirst(reading, batch);
      return;
    }
    batch.cursor(parts.at(reading).inPhase(request, reading.epoch()));
    if ((ack || reading.millis() > RequestParts.NEVER_SET) && !pace.isRestored()) {
      String sign = ack ? "The acknowledgement was true" : "The time tag showed an earlier part";
      batch.gap(
          Gap.of(
              0,
              context.clocks().wall(),
              sign
                  + " when this ledger first read the station. The parts up to then are not counted"
                  + " here."));
    }
  }

  /** Returns whether the PLC has restarted. */
  private boolean noteEpoch(
      RequestParts.Cursor cursor, StationTags.Numbers bits, SourceBatch batch) {
    if (bits.epoch().equals(cursor.epoch())) {
      return false;
    }
    batch.cursor(cursor.inPhase(cursor.taken(), bits.epoch()));
    boolean restarted = !cursor.epoch().isEmpty() && !bits.epoch().isEmpty();
    if (restarted) {
      batch.gap(
          context.gap(
              "The PLC has restarted, with the new epoch "
                  + bits.epoch()
                  + ". Any parts that waited in its queue are gone."));
    }
    return restarted;
  }

  private Gap acknowledgedElsewhere() {
    return context.gap(
        "The acknowledgement became true without this agent, so the station may have handed parts"
            + " to something else. Check that only one agent reads it.");
  }

  /** The reading is there if the station was not watched until now. */
  private void withoutRequest(
      RequestParts.Cursor cursor,
      StationTags.Numbers bits,
      StationTags.@Nullable Reading reading,
      SourceBatch batch) {
    boolean ack = isHigh(bits.ack());
    if (cursor.taken()) {
      boolean brokenOff = bits.ack() == null ? !bits.epoch().equals(cursor.epoch()) : !ack;
      batch.cursor(
          brokenOff ? cursor.afterBreak(bits.epoch()) : cursor.inPhase(false, bits.epoch()));
    }
    if (batch.hasGap()) {
      return;
    }
    if (cursor.taken() && bits.ack() != null && !ack && answeredAt == null) {
      batch.gap(
          context.gap(
              "The station took its request back without an acknowledgement. That part is recorded,"
                  + " but it may have given up on others."));
    } else if (!cursor.taken() && ack && ackSeenLow) {
      batch.gap(acknowledgedElsewhere());
    } else if (reading != null
        && reading.instant() != null
        && !reading.time().equals(cursor.time())) {
      batch.cursor(parts.at(reading).inPhase(false, bits.epoch()));
      Gap gap =
          context.gap(
              "The station's time tag has changed while it was not watched, and no request is"
                  + " waiting. It may have given up on a part.");
      batch.gap(
          reading.millis() > Math.max(cursor.millis(), RequestParts.NEVER_SET)
              ? gap.missing(1, null)
              : gap);
    }
  }

  private boolean answerMayYetShow() {
    long wait = slowest == null ? WRITE_SHOWS : Math.min(WRITE_SHOWS, 2 * slowest + 100);
    return answeredAt != null && !answerSeen && context.elapsed() - answeredAt < wait;
  }

  /** Returns whether to answer it now. */
  private boolean withRequest(
      RequestParts.Cursor cursor,
      StationTags.Reading reading,
      boolean restarted,
      SourceBatch batch) {
    RequestParts.Cursor now = parts.at(reading);
    boolean lowers = reading.numbers().ack() == null;
    if (restarted && !now.isIdentified()) {
      parts.hold(
          reading,
          "It was pending when the PLC had restarted, so it may have been counted before.",
          batch);
    } else if (cursor.brokenOff() && !now.isIdentified() && now.looksLike(cursor)) {
      parts.hold(
          reading,
          "It has the values of the last part, whose handshake was not finished, as after a restart"
              + " of the PLC. It is that part again, or another.",
          batch);
    } else if (cursor.taken()
        && !now.isIdentified()
        && !now.looksLike(cursor)
        && answerMayYetShow()) {
      // Until the answer can have shown, other values may be those of the same part.
      return false;
    } else if (!cursor.taken()
        || now.isOtherThan(cursor)
        || (!now.isSameAs(cursor) && answeredAt != null)) {
      if (cursor.taken() && !lowers && answeredAt == null && !restarted) {
        batch.gap(
            context.gap(
                "The station presents another part without an acknowledgement of the last. It may"
                    + " have given up on others."));
      }
      unseen = 0;
      parts.add(reading, cursor, batch);
    } else if (answerSeen || (!now.looksLike(cursor) && answeredAt == null && !lowers)) {
      if (!restarted) {
        batch.gap(
            context.gap(
                "The station did not finish a handshake, as after a restart. Any parts that waited"
                    + " in its queue may be gone."));
      }
      parts.hold(
          reading,
          "The request is true again before its handshake was finished. It is the last part again,"
              + " or another.",
          batch);
    } else if (answeredAt != null
        && context.elapsed() - answeredAt < (unseen >= MAX_UNSEEN ? 60_000 : WRITE_SHOWS)) {
      return false;
    } else {
      unseen += answeredAt == null ? 0 : 1;
      // After a lowered request the next part can follow unseen, with the same time and values.
      if (lowers || !now.looksLike(cursor) || (!now.isIdentified() && answeredAt != null)) {
        parts.hold(
            reading,
            "The request is true, and the agent did not see its answer to the last part arrive. No"
                + " time or id shows another part. It is that part again, or the next.",
            batch);
      }
    }
    return true;
  }
}

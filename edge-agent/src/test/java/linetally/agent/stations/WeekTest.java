package linetally.agent.stations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import linetally.agent.ledger.Gap;
import linetally.agent.operation.incident.Incident;
import linetally.agent.operation.notice.Concern;
import linetally.agent.operation.notice.NoticeSchedule;
import linetally.agent.review.balance.Discrepancy;
import linetally.agent.review.balance.Verdict;
import linetally.agent.support.text.Phrase;
import org.junit.jupiter.api.Test;

/** A week of two shifts on a {@link WeekLine}. It begins on a Monday at 06:00. */
class WeekTest {
  private static final long STEP = 5_000;
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;

  private final WeekLine line = new WeekLine();
  private final NoticeSchedule schedule = new NoticeSchedule();
  private final List<String> notices = new ArrayList<>();

  /** Runs it. The sources that lose a part do so in one shift each, an hour before its end. */
  private void runWeek(List<WeekLine.Part> losers) {
    line.startPc();
    for (long now = 0; now <= 7 * DAY + HOUR; now += STEP) {
      int day = (int) (now / DAY);
      if (day < 5 || (day == 6 && now % DAY > 20 * HOUR)) {
        workDay(day, (now % DAY) / 1_000, losers);
      }
      line.run(STEP);
      if (line.isRunning()) {
        tell();
      }
    }
  }

  /** The time is in seconds after 06:00. */
  private void workDay(int day, long time, List<WeekLine.Part> losers) {
    if (time == 16 * 3_600 + 300) {
      line.switchPlcs(false);
    } else if (time == 24 * 3_600 - 600 && day != 4) {
      line.switchPlcs(true);
    } else if (time == 15 * 3_600 + 20) {
      line.rotate();
    }
    if (time % 9_000 == 4_000 || time % 9_000 == 4_005 + 10 * day) {
      line.cut(time % 9_000 == 4_000);
    }
    if (day % 3 == 1 && time == 5 * 3_600) {
      line.stopPc();
    } else if (day % 3 == 1 && time == 5 * 3_600 + 150) {
      line.startPc();
    }
    // At a changeover, the reset comes before the new order on some days, and after it on others.
    long changeover = time - 10 * 3_600;
    if (changeover == (day % 2 == 0 ? 600 : 1_700)) {
      line.resetCounters();
    } else if (changeover == 1_200) {
      line.nextOrder();
    }
    if (time == 7 * 3_600 + (day % 2) * 8 * 3_600 && day < losers.size()) {
      losers.get(day).losesNext = true;
    }
    if (time < 16 * 3_600 && time % 60 == 30 && (changeover < 0 || changeover > 1_800)) {
      List.of(line.assembly, line.tester, line.scanner, time % 1_200 == 30 ? line.scrap : line.good)
          .forEach(WeekLine.Part::make);
      if (time % 600 == 30) {
        line.states.make();
      }
    }
  }

  private void tell() {
    List<Concern> concerns = new ArrayList<>();
    for (WeekLine.Part part : line.parts) {
      Stream.concat(
              part.check.context().incidents().stream().map(Incident::message),
              part.ledger.totals().open() == 0
                  ? Stream.empty()
                  : part.ledger.openGaps().stream().map(Gap::detail))
          .distinct()
          .map(text -> part.name + ": " + text)
          .forEach(
              text ->
                  concerns.add(
                      new Concern(text, Phrase.plain(text), Phrase.plain(text), List.of())));
    }
    schedule
        .update(concerns, 120_000, line.clock.wall(), 0)
        .ifPresent(
            due -> {
              due.begun().forEach(concern -> notices.add(concern.key()));
              schedule.sent(due, line.clock.wall());
            });
  }

  /** The shifts, counted from 0, in which a source keeps the verdict from being "Balanced". */
  private List<Integer> unbalanced(WeekLine.Part part) {
    List<Integer> shifts = new ArrayList<>();
    for (int shift = 0; shift < 21; shift++) {
      long from = SimulatedClock.START + 8 * HOUR * shift;
      long to = from + 8 * HOUR;
      Verdict verdict = new Verdict();
      verdict.source(part.check.context(), from, to);
      verdict.total(part.check, to);
      verdict.add(
          Discrepancy.Kind.GAP,
          part.ledger.openGaps().stream().filter(gap -> gap.overlaps(from, to)).count());
      long made = part.made.stream().filter(time -> time >= from && time < to).count();
      if (verdict.result() != Verdict.Result.BALANCED) {
        shifts.add(shift);
      } else if (part.ledger.declarations.counts()) {
        assertThat(recorded(part, from, to)).as("%s, shift %d", part.name, shift).isEqualTo(made);
      }
      assertThat(part.check.count(from, to))
          .isEqualTo(Optional.of(made).filter(count -> part.ledger.declarations.counts()));
    }
    return shifts;
  }

  private static long recorded(WeekLine.Part part, long from, long to) {
    return part.ledger
        .recorded()
        .filter(event -> event.time().toEpochMilli() >= from && event.time().toEpochMilli() < to)
        .mapToLong(event -> event.value("data.quantity").asLong(1))
        .sum();
  }

  @Test
  void anOrdinaryWeekAsksNobodyAnything() {
    runWeek(List.of());

    assertThat(notices).isEmpty();
    for (WeekLine.Part part : line.parts) {
      assertThat(part.made).as(part.name).hasSizeGreaterThan(200);
      assertThat(part.ledger.state().held()).as("the cases of " + part.name).isZero();
      assertThat(part.ledger.openGaps()).as(part.name).isEmpty();
      assertThat(part.check.context().incidents()).isEmpty();
      assertThat(unbalanced(part)).as(part.name).isEmpty();
    }
  }

  @Test
  void eachLostPartIsOneGapOfOneInItsShift() {
    List<WeekLine.Part> losers = line.parts.subList(0, 5);

    runWeek(losers);

    for (int day = 0; day < losers.size(); day++) {
      WeekLine.Part part = losers.get(day);
      assertThat(part.ledger.openGaps())
          .as(part.name)
          .extracting(Gap::least, Gap::most)
          .containsExactly(tuple(1L, 1L));
      assertThat(unbalanced(part)).as(part.name).containsExactly(3 * day + day % 2);
    }
    assertThat(notices).hasSize(5).allMatch(notice -> notice.contains("1 part is missing"));
  }
}

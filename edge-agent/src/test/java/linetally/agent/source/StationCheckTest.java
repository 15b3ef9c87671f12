package linetally.agent.source;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import linetally.agent.Events;
import linetally.agent.event.Json;
import linetally.agent.ledger.Gap;
import linetally.agent.ledger.GapEntry;
import linetally.agent.operation.incident.Incident;
import linetally.agent.review.balance.Verdict;
import linetally.agent.source.record.SourceRecord;
import linetally.agent.stations.MemorySourceLedger;
import linetally.agent.stations.SimulatedClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A source that records what it is told to, and a total that shows what it is told to. */
class StationCheckTest {
  private final SimulatedClock clock = new SimulatedClock();
  private final MemorySourceLedger ledger = new MemorySourceLedger();
  private SourceContext context;
  private StationCheck check;
  private long modulus = 1L << 32;
  private long total = 500;
  private String tag = "total";
  private boolean readable = true;
  private int parts;
  private long readAt = Long.MAX_VALUE;
  private Gap lateDoubt;

  private void start(Declarations declarations) throws IOException {
    open(declarations);
    pass(1);
  }

  private void open(Declarations declarations) {
    ledger.declarations = declarations;
    context = ledger.context(null, clock);
    check =
        new StationCheck(
            context,
            ledger,
            declarations.witness() == Declarations.Witness.NONE ? null : this::read,
            StationCheck.LAG);
  }

  private void start() throws IOException {
    start(new Declarations(IdleTimes.NONE, true, Declarations.Witness.TOTAL));
  }

  private StationTotal.Reading read() throws IOException {
    if (!readable) {
      throw new IOException("no answer.");
    }
    return new StationTotal.Reading(total % modulus, modulus, tag);
  }

  private void pass(int seconds) throws IOException {
    for (int i = 0; i < seconds; i++) {
      clock.pass(1_000);
      check.around(
          () -> {
            context.caughtUp(Math.min(readAt, clock.wall()));
            return 1_000;
          });
    }
  }

  private SourceRecord part() {
    return SourceRecord.of("P" + parts++, null, Json.object());
  }

  /** A number waits for so many seconds. */
  private void tell(String story) throws IOException {
    for (String word : Splitter.on(' ').split(story)) {
      switch (word) {
        case "counted" -> total++;
        case "reported" -> context.commit(new SourceBatch().add(part()));
        case "part" -> tell("counted reported 1");
        case "held" -> context.commit(new SourceBatch().add(part().ambiguous("It may be a copy.")));
        case "unreadable" ->
            context.commit(
                new SourceBatch()
                    .add(SourceRecord.unreadable(part().id(), "offline", "It is no JSON.")));
        case "by-hand" -> context.commit(new SourceBatch().givenByHand().add(part()));
        case "shot" ->
            context.commit(new SourceBatch().addReading(List.of(part(), part(), part()), 1));
        case "doubt" -> {
          clock.pass(100);
          context.commit(new SourceBatch().gap(context.gap("The tag was not watched.")));
        }
        case "hole" ->
            context.commit(
                new SourceBatch().gap(context.gap("A number was skipped.").missing(1, 1L)));
        case "increase-in-doubt" ->
            context.commit(
                new SourceBatch().add(part()).gap(context.gap("It may have been reset.")));
        case "doubt-begins" -> lateDoubt = context.gap("A number is missing.");
        case "doubt-opens" -> context.commit(new SourceBatch().gap(lateDoubt));
        case "restart" -> {
          clock.pass(20_000);
          open(ledger.declarations);
        }
        case "long-stop" -> {
          clock.pass(600_000);
          open(ledger.declarations);
        }
        case "behind" -> readAt = clock.wall();
        case "caught-up" -> readAt = Long.MAX_VALUE;
        case "reset" -> total = 0;
        case "restored" -> total = 500;
        case "backup-restored" -> ledger.restored(clock.wall());
        case "other-tag" -> tag = "other";
        case "off", "on" -> readable = word.equals("on");
        default -> pass(Integer.parseInt(word));
      }
    }
  }

  private String openGaps() {
    return ledger.openGaps().stream()
        .map(
            gap ->
                gap.least() == null
                    ? "?"
                    : gap.least().equals(gap.most())
                        ? "" + gap.least()
                        : gap.least() + ".." + requireNonNullElse(gap.most(), ""))
        .collect(Collectors.joining(" "));
  }

  @ParameterizedTest(name = "{0} -> {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          part part 40                                        | ''
          counted 25 reported 40                              | ''
          reported 25 counted 40                              | ''
          counted shot 40                                     | ''
          part counted part part 40                           | 1
          counted counted 40 part 40 counted 40               | 2 1
          part reported 40                                    | -1
          counted 40 reported 40                              | ''
          counted counted counted 40 reported 20 reported 20 reported 40 | ''
          counted counted 40 reported 40                      | 1
          counted 40 part 5 reported 40                       | 1 -1
          counted 40 held 40                                  | 1 -1..0
          reset 100 restored 40                               | ''
          counted 1 doubt-begins held 9 doubt-opens 9                      | ?
          counted counted 1 backup-restored restart 40        | 0..2
          counted 40 by-hand 40                               | 1
          doubt 5                                             | ''
          reported 5 counted doubt 40                         | ?
          reported 1 counted doubt 40                         | ''
          hole 40                                             | 1
          counted hole 40                                     | 1
          counted hole 40 reported 40                         | 1 -1
          hole reported 40                                    | 1 -1
          part restart part doubt 5                           | ''
          counted restart counted doubt 40                    | 2
          counted held 40                                     | ''
          counted doubt held 40 part 40                       | ?
          counted counted doubt held 40                       | 1..2
          off counted doubt 100                               | ?
          off counted doubt 100 on 40                         | 1
          reset 20 restored 40                                | ''
          doubt reset 40 part 40                              | ? ?
          doubt other-tag reset 40 part 40                    | ?
          """)
  void theTotalClosesGapsOrGivesTheirNumber(String story, String gaps) throws IOException {
    start();

    tell(story);

    assertThat(openGaps()).isEqualTo(gaps);
  }

  @Test
  void aGapThatClosesSaysWhy() throws IOException {
    start();

    tell("doubt 5 counted doubt 40");

    assertThat(ledger.page(0, 2))
        .extracting(entry -> entry.explanation().note())
        .containsExactly(
            "The station's total agrees with the ledger, so no part is missing.",
            "The station's total has the exact number. See gap 3.");
  }

  @Test
  void aPartOnItsWayDoesNotHideASurplus() throws IOException {
    start();
    long before = clock.wall();

    tell("reported 5" + " counted 10 reported 5".repeat(10));

    assertThat(check.checkedUntil()).isLessThanOrEqualTo(before);
    tell("40");
    assertThat(openGaps()).isEqualTo("-1");
  }

  @Test
  void aLineWithPartsAlwaysOnTheirWayGivesNoGap() throws IOException {
    start();

    tell("counted counted" + " counted 3 reported 3".repeat(100) + " reported reported 3");

    assertThat(ledger.gaps).isEmpty();
    assertThat(check.checkedUntil()).isEqualTo(clock.wall());
  }

  @Test
  void aSourceThatMissesAllOfARunningLineHasAGapBeforeItPauses() throws IOException {
    start();

    tell("counted 5" + " counted 5".repeat(59));

    assertThat(openGaps()).matches("\\d+[.][.]");
    tell("40");
    assertThat(openGaps()).isEqualTo("60");
  }

  @Test
  void aShortTotalMayGoRoundManyTimes() throws IOException {
    modulus = 10;
    start();

    tell("off" + " part".repeat(47) + " counted counted on 40");

    assertThat(openGaps()).isEqualTo("2");
    assertThat(check.count(SimulatedClock.START, clock.wall())).contains(49L);
  }

  @Test
  void aTotalPerEventCountsEachEventOfARecord() throws IOException {
    start(new Declarations(IdleTimes.NONE, true, Declarations.Witness.TOTAL_OF_EVENTS));

    tell("counted counted counted shot 40");

    assertThat(ledger.gaps).isEmpty();
  }

  @Test
  void aPeriodHasNoCountIfItsPartsMayBeTheNextOnes() throws IOException {
    start();
    tell("part part 10");
    long first = clock.wall();
    tell("10 off part 100");
    long second = clock.wall();
    tell("part 100 on 10");

    assertThat(check.count(SimulatedClock.START, first)).contains(2L);
    assertThat(check.count(first, second)).isEmpty();
    assertThat(check.count(second, clock.wall())).isEmpty();
    assertThat(check.count(first, clock.wall())).contains(2L);
    assertThat(check.count(first, clock.wall() + 1)).as("not checked yet").isEmpty();
  }

  @Test
  void aTotalThatCannotBeReadIsAnIncidentAndLeavesThePeriodNotChecked() throws IOException {
    start();

    tell("off part 20");

    Verdict verdict = new Verdict();
    verdict.total(check, clock.wall());
    assertThat(verdict.result()).isEqualTo(Verdict.Result.NOT_CHECKED);
    assertThat(context.incidents())
        .extracting(Incident::kind)
        .containsExactly(Incident.Kind.TOTAL_FAILS);
    tell("on 1");
    assertThat(context.incidents()).isEmpty();
  }

  @ParameterizedTest(name = "{0} -> {1}, {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          100 restart doubt                        | ''  | false
          100 doubt                                | ?   | false
          3600 restart doubt                       | ?   | false
          5 long-stop increase-in-doubt  | ?   | false
          100 unreadable                           | ''  | false
          30 reported                              | ''  | false
          100 reported                             | ''  | true
          100 reported restart doubt                 | ?   | true
          100 restart doubt 10 reported              | ?   | true
          100 restart doubt 3600 reported           | ''  | false
          """)
  void aDoubtInAnIdleTimeIsNoGapUntilAPartIsMadeInIt(
      String story, String gaps, boolean contradicted) throws IOException {
    IdleTimes idle =
        IdleTimes.read(Events.section("idle: 04:00-05:00"), ZoneOffset.UTC).orElseThrow();
    start(new Declarations(idle, true, Declarations.Witness.NONE));

    tell(story);

    assertThat(openGaps()).isEqualTo(gaps);
    assertThat(context.trustsDeclarations()).isEqualTo(!contradicted);
    assertThat(ledger.events).hasSize(parts);
  }

  @Test
  void theGapsOfASourceThatCountsNoPartsAreShownAndClosed() throws IOException {
    start(new Declarations(IdleTimes.NONE, false, Declarations.Witness.NONE));

    tell("doubt 1");

    assertThat(ledger.page(0, 5))
        .singleElement()
        .matches(entry -> entry.explanation().note().contains("counts: false"));
  }

  @Test
  void aTableThatReportsEachPartAtItsNextIndexGivesNoGap() throws IOException {
    start();

    tell("counted 5" + " counted reported 5".repeat(100) + " reported 3");

    assertThat(ledger.gaps).isEmpty();
    assertThat(check.checkedUntil()).isEqualTo(clock.wall());
  }

  @Test
  void aShortTotalThatIsResetFromItsUpperHalfGivesNoNumber() throws IOException {
    modulus = 65_536;
    total = 40_003;
    start();

    tell("reset part part part 40");

    assertThat(openGaps()).isEqualTo("?");
    assertThat(check.count(SimulatedClock.START, clock.wall())).isEmpty();
  }

  @Test
  void theGapOfADoubleThatPassedForAPartOnItsWayReachesBackToIt() throws IOException {
    start();
    tell("counted 5 reported");
    long doubled = clock.wall();

    tell("reported 1" + " counted 5 reported 1".repeat(20) + " 40");

    assertThat(ledger.openGaps())
        .singleElement()
        .matches(gap -> gap.overlaps(doubled, doubled + 1));
  }

  @Test
  void theGapOfALossReachesToThePause() throws IOException {
    start();
    tell("counted 5" + " counted reported 5".repeat(100));
    long lost = clock.wall();

    tell("counted reported 40");

    assertThat(ledger.openGaps()).singleElement().matches(gap -> gap.overlaps(lost, lost + 1));
  }

  @Test
  void aTotalThatRisesAfterItsPartDoesNotHideALoss() throws IOException {
    start();
    tell("reported 1" + " counted reported 1".repeat(5));
    long lost = clock.wall();

    tell("counted 1" + " counted reported 1".repeat(100));

    assertThat(check.checkedUntil()).isLessThanOrEqualTo(lost);
    tell("counted 40");
    assertThat(openGaps()).isEqualTo("1");
    assertThat(ledger.gaps.get(0).start()).isLessThanOrEqualTo(lost);
  }

  @Test
  void aTotalThatFallsInAnIdleTimeIsAGap() throws IOException {
    IdleTimes idle =
        IdleTimes.read(Events.section("idle: 04:00-05:00"), ZoneOffset.UTC).orElseThrow();
    start(new Declarations(idle, true, Declarations.Witness.TOTAL));

    tell("100 reset counted restart doubt 40");

    assertThat(openGaps()).isEqualTo("?");
  }

  @Test
  void theExactGapNamesTheOneThatAPersonHasExplained() throws IOException {
    start();
    tell("counted hole 5");
    ledger.explain(
        1, 1, new GapEntry.Explanation(clock.wall(), "lead", false, "Booked.", null), "lead");

    tell("40");

    assertThat(ledger.openGaps())
        .singleElement()
        .matches(gap -> gap.detail().contains("already explained gap 1 of this time"));
  }

  @Test
  void partsFromBeforeTheFirstReadingLeaveTheirPeriodWithNoCount() throws IOException {
    readable = false;
    start();

    tell("part part on 3 part 5");

    assertThat(check.count(SimulatedClock.START, clock.wall())).isEmpty();
    long later = clock.wall();
    tell("1 part 5");
    assertThat(check.count(later, clock.wall())).contains(1L);
  }

  @Test
  void aRecordThatWaitedAtTheFirstReadingMakesUpForNoLoss() throws IOException {
    open(new Declarations(IdleTimes.NONE, true, Declarations.Witness.TOTAL));

    tell("behind counted 3 counted reported 3 reported caught-up 3 counted 40");

    assertThat(openGaps()).isEqualTo("1");
  }

  /** On one line the first part is lost, and the others come late. On the other, the last is. */
  @Test
  void twoLossesOnARunningLineLookAlike() throws IOException {
    List<Gap> shown = new ArrayList<>();
    for (int lost : List.of(0, 20)) {
      StationCheckTest line = new StationCheckTest();
      line.start();
      long madeAt = 0;
      for (int part = 0; part <= 20; part++) {
        madeAt = part == lost ? line.clock.wall() : madeAt;
        // The record is this part's if an earlier one was lost, and else that of the part before.
        line.tell(part == 0 ? "counted 5" : "counted reported 5");
      }
      line.tell("40");
      shown.addAll(line.ledger.openGaps());
      assertThat(Iterables.getLast(shown).overlaps(madeAt, madeAt + 1)).isTrue();
    }

    assertThat(shown).containsExactly(shown.get(0), shown.get(0));
  }

  @Test
  void lateRecordsDoNotMakeUpForNewLossesInSilence() throws IOException {
    start();
    tell("counted ".repeat(5) + "40 part 5" + " reported".repeat(5));
    long lost = clock.wall() + 10_000;

    tell("10" + " counted 10".repeat(5) + " 40");

    assertThat(ledger.openGaps()).hasSize(2).last().matches(gap -> gap.overlaps(lost, lost + 1));
  }

  @Test
  void aSourceThatDoublesAllOfARunningLineHasAGapBeforeItPauses() throws IOException {
    start();

    tell("part reported 4" + " part reported 4".repeat(99));

    assertThat(openGaps()).matches("-\\d+[.][.]");
    tell("40");
    assertThat(openGaps()).isEqualTo("-100");
  }
}

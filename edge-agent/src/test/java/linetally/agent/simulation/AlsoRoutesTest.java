package linetally.agent.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Suppliers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.Ledgers;
import linetally.agent.adapter.spi.Route;
import linetally.agent.adapter.spi.StoreFields;
import linetally.agent.delivery.RouteLoop;
import linetally.agent.delivery.send.SharedProbe;
import linetally.agent.event.ActionId;
import linetally.agent.event.Event;
import linetally.agent.event.Fields;
import linetally.agent.ledger.Delivery;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.NewEvent;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.review.Case;
import linetally.agent.review.DecisionRequest;
import linetally.agent.review.DecisionResult;
import linetally.agent.review.Decisions;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.Policy;
import linetally.agent.rules.State;
import linetally.agent.support.Async;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three real loops on one real ledger, each with a simulated target and store. */
class AlsoRoutesTest {
  private static final Policy LIVE =
      new Policy(
          0,
          true,
          Policy.Confidence.NOT_WANTED,
          30_000,
          Policy.FOREVER,
          3,
          500,
          90_000,
          300_000,
          Policy.Guarding.NONE,
          false);

  @TempDir Path folder;
  private final SimulatedTime time = new SimulatedTime();
  private final List<Event> made = new ArrayList<>();
  private final List<Lane> lanes = new ArrayList<>();
  private Supplier<SharedProbe> probe = SharedProbe::new;
  private SplittableRandom random;
  private Ledger ledger;

  private final class Lane {
    final String name;
    final Policy policy;
    final SimulatedStore store;
    final SimulatedTarget target;
    RouteLoop loop;

    Lane(String name, Policy policy) {
      this.name = name;
      this.policy = policy;
      PlantBehaviour plant = policy.endsAtTarget() ? PlantBehaviour.ANY : PlantBehaviour.of(policy);
      store = new SimulatedStore(time, plant, random);
      target = new SimulatedTarget(time, policy, plant, store, random);
      start();
    }

    void start() {
      target.agentDied();
      store.agentDied();
      Route route =
          new Route(
              name, target, policy.hasStore() ? store : null, StoreFields.DEFAULT, "query", policy);
      loop =
          new RouteLoop(
              route, ledger.route(name), probe.get(), 4_000_000, time, random.split(), () -> {});
    }

    Delivery of(Event event) {
      return ledger
          .find(name, List.of(event.actionId()), Function.identity())
          .get(event.actionId());
    }

    /** Each is there once and settled, or a case. */
    void assertDone(List<Event> events) {
      for (Event event : events) {
        DeliveryStatus status = of(event).history().status();
        assertThat(store.counted(event.actionId())).isLessThan(2);
        if (status.reason() == null && status.state() != State.CANCELLED) {
          assertThat(status.state())
              .as("%s: %s", name, of(event).history().entries())
              .isEqualTo(policy.endsAtTarget() ? State.DELIVERED : State.CONFIRMED);
          assertThat(store.counted(event.actionId())).isOne();
        }
      }
    }
  }

  private void run(long millis) {
    for (long end = time.now() + millis; time.now() < end; ) {
      long pause = lanes.stream().mapToLong(lane -> lane.loop.step()).min().orElseThrow();
      time.pass(Math.min(pause < 50 ? pause : 3_000, time.untilNext()));
    }
  }

  private List<Event> make(int count) {
    int first = made.size();
    for (int i = 0; i < count; i++) {
      Fields part = Events.part(made.size());
      made.add(part.event());
      ledger.record(
          List.of(
              new NewEvent(
                  lanes.stream().map(lane -> new NewEvent.OnRoute(lane.name, null)).toList(),
                  part)));
      run(random.nextLong(2_000));
    }
    return List.copyOf(made.subList(first, made.size()));
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void anOutageOrADecisionOnOneRouteLeavesTheOthersAlone(long seed) throws Exception {
    random = new SplittableRandom(seed);
    Ledgers.create(folder.resolve("data"));
    try (Ledger opened = DerbyLedger.open(folder.resolve("data"), "ulm")) {
      ledger = opened;
      lanes.addAll(
          List.of(
              new Lane("mes", Policies.FOREVER),
              new Lane("erp", Policies.PRESENCE),
              new Lane("live", LIVE)));
      List<WriteFault> faults =
          List.of(
              WriteFault.REJECTED,
              WriteFault.REJECTED,
              WriteFault.REPLY_LOST,
              WriteFault.BREAKS_CONNECTION);
      for (Lane down : lanes) {
        make(1);
        run(120_000);
        down.target.setDown(true);
        List<Event> during = make(5);
        run(120_000);
        lanes.stream().filter(lane -> lane != down).forEach(lane -> lane.assertDone(during));
        assertThat(during).allMatch(event -> down.store.counted(event.actionId()) == 0);
        down.target.setDown(false);
        lanes.forEach(
            lane ->
                lane.target.faults =
                    event ->
                        random.nextInt(3) == 0
                            ? faults.get(random.nextInt(faults.size()))
                            : WriteFault.NONE);
        make(5);
        lanes.forEach(Lane::start);
        lanes.forEach(lane -> lane.target.faults = event -> WriteFault.NONE);
        run(120_000);
      }
      make(1);
      run(1_200_000);
      lanes.forEach(lane -> lane.assertDone(made));
      cancelEachCase();
    }
  }

  private void cancelEachCase() throws Exception {
    Decisions decisions =
        new Decisions(
            "pc1",
            ledger,
            lanes.stream().collect(Collectors.toMap(lane -> lane.name, lane -> lane.loop)),
            true);
    List<Delivery> cases = new ArrayList<>();
    ledger.cases().each(cases::add);
    assertThat(cases).anyMatch(Delivery::also);
    for (Delivery held : cases) {
      ActionId id = held.event().actionId();
      Map<String, State> expected = states(id);
      expected.put(held.route(), State.CANCELLED);
      DecisionRequest request =
          new DecisionRequest(
              id.text(),
              Case.of(held, "pc1").orElseThrow().evidence(),
              "cancel",
              "lead",
              false,
              HistoryEvent.Decided.Channel.API,
              "why",
              "");
      Future<List<DecisionResult>> result =
          Async.start("decide", () -> decisions.decide(List.of(request)));
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                run(100);
                return result.isDone();
              });
      assertThat(result.get().get(0).result()).isEqualTo(DecisionResult.Result.APPLIED);
      assertThat(states(id)).isEqualTo(expected);
    }
  }

  private Map<String, State> states(ActionId id) {
    return new HashMap<>(
        ledger.deliveries(id).stream()
            .collect(Collectors.toMap(Delivery::route, one -> one.history().status().state())));
  }

  private void recordOneOnEach(List<String> routes) {
    for (int i = 0; i < routes.size(); i++) {
      ledger.route(routes.get(i));
      ledger.record(
          List.of(
              new NewEvent(List.of(new NewEvent.OnRoute(routes.get(i), null)), Events.part(i))));
    }
  }

  @Test
  void routesToOneStoreDoubleOnlyOnePartBehindItsStalledConsumer() throws Exception {
    random = new SplittableRandom(1);
    List<String> routes = List.of("good", "scrap", "rework");
    Ledgers.create(folder.resolve("lost"));
    try (Ledger lost = DerbyLedger.open(folder.resolve("lost"), "ulm")) {
      ledger = lost;
      recordOneOnEach(routes);
      routes.forEach(name -> lanes.add(new Lane(name, Policies.PRESENCE)));
      lanes.forEach(lane -> lane.target.stalledUntil = time.now() + 3_600_000);
      run(600_000);
      assertThat(lanes).allMatch(lane -> lane.target.sends == 1);
    }
    Ledgers.create(folder.resolve("new"));
    try (Ledger rebuilt = DerbyLedger.open(folder.resolve("new"), "ulm")) {
      ledger = rebuilt;
      probe = Suppliers.ofInstance(new SharedProbe());
      recordOneOnEach(routes);
      lanes.forEach(Lane::start);
      run(600_000);
      Lane probing = lanes.stream().filter(lane -> lane.target.sends == 2).findAny().orElseThrow();
      assertThat(routes)
          .allMatch(
              name ->
                  ledger
                      .route(name)
                      .checkpoint()
                      .incidents()
                      .toString()
                      .contains("route resume " + probing.name));
      run(4_000_000);
    }

    assertThat(
            IntStream.range(0, 3)
                .map(i -> lanes.get(i).store.counted(Events.part(i).event().actionId())))
        .containsExactlyInAnyOrder(2, 1, 1);
  }
}

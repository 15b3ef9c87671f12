package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Plant;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Footprint;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times the console's pages and a balance on a large ledger, in the packaged agent's 128 MB heap.
 * It is run by hand: see docs/performance.md.
 */
class ConsoleBenchmark {
  private static final int EVENTS = Integer.getInteger("events", 1_000_000);
  private static final int CASES = 5_000;
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  @TempDir Path folder;

  @Test
  void pagesAndABalance() throws Exception {
    try (Plant plant = RouteSetup.OPCUA.plant(false);
        AgentProcess agent =
            new AgentProcess(
                AgentProcess.findLauncher(),
                folder,
                RouteSetup.OPCUA
                    .configuration(plant, "", "")
                    .replace(
                        "send-timeout: 1s",
                        "recheck-after: 9h\n    max-unconfirmed: 10000\n    review-after: 10s")
                    .replace("300ms, timeout: 1s", "10s"))) {
      agent.start();
      Producer producer = new Producer(agent.producer(), "line3");
      List<String> last = List.of();
      for (int made = 0; made < EVENTS; made += 1_000) {
        if (made == EVENTS - CASES) {
          awaitQuiet(agent);
          plant.faults().on(Fault.DROP);
        }
        last =
            producer.report(
                IntStream.range(made, made + 1_000)
                    .mapToObj(
                        number ->
                            Producer.padded(
                                Producer.part("line3", number)
                                    .put("time", START.plusSeconds(number).toString())))
                    .toList());
      }
      awaitQuiet(agent);
      assertThat(agent.status().at("/counts/review").asInt()).isEqualTo(CASES);
      // So that the first of each timing is that of a cold agent.
      agent.service().stop();
      agent.start();
      agent.setPassword("lead", "leadlead");

      BrowserTab tab = new BrowserTab(agent.url()).signIn("lead");
      time(tab, "/", i -> "", "Decide 5");
      time(tab, "/review", i -> "", "000 cases");
      time(tab, tab.find("href=\"(/review/cases[^\"]*)\""), i -> "", "Next page");
      time(tab, "/events/", last::get, "Timeline");
      IntFunction<String> end = number -> "b17-%06d".formatted(number);
      time(tab, "/search?q=", i -> end.apply(EVENTS - 1 - i * 100), "</a><small>line3");
      // There is one part a second, so these are about a day old.
      time(tab, "/search?q=", i -> end.apply(EVENTS - 86_400 + i), "</a><small>line3");
      time(tab, "/search?q=", i -> Producer.serial(i * (EVENTS / 40)), "Confirmed");
      time(tab, "/search?q=", i -> "nothing" + i, "Search older parts");
      time(tab, "/search?q=OK", i -> "", "Search older parts");
      time(tab, "/search", i -> "", "The latest parts");
      time(tab, "/gaps", i -> "", "No gap");
      time(tab, "/sources", i -> "", "No source");
      long searchBegan = System.nanoTime();
      for (tab.open("/search?q=nothing"); tab.html().contains("id=\"more\""); ) {
        tab.open(tab.find("href=\"(/search\\?[^\"]*before[^\"]*)\""));
      }
      System.out.printf("A search through all: %.1f s%n", (System.nanoTime() - searchBegan) / 1e9);
      stopALongSearch(agent);
      time(tab, "/balance", i -> "", "A period");
      time(tab, "/files", i -> "", "Review files");

      for (String state : List.of("in the store", "all missing")) {
        long began = System.nanoTime();
        AgentProcess.Result balance =
            agent.command(
                "balance",
                "--from",
                START.toString(),
                "--to",
                START.plusSeconds(EVENTS / 10).toString(),
                "--workbook",
                folder + "/balance.xlsx");
        System.out.printf(
            "Balance, %s: %.1f s, %d lines of progress, %s%n",
            state,
            (System.nanoTime() - began) / 1e9,
            balance.err().lines().count(),
            Streams.findLast(balance.out().lines()).orElseThrow());
        assertThat(balance.status()).isEqualTo(state.equals("all missing") ? 1 : 0);
        plant.faults().on(Fault.STORE_EMPTY);
      }
      String result =
          tab.open("/balance/period?from=" + START + "&to=" + START.plusSeconds(EVENTS / 10))
              .page
              .uri()
              .toString();
      Wait.until(
          "the balance",
          Duration.ofMinutes(5),
          () -> tab.open(result).html().contains("Not balanced"));
      time(tab, result, i -> "", "more of this kind");
      System.out.printf("Live heap %.0f MB%n", Footprint.liveHeap(agent.service()));
    }
  }

  /** Only a ledger this large keeps a search busy for long enough. */
  private static void stopALongSearch(AgentProcess agent) {
    BrowserScenario.openBrowser();
    try {
      BrowserScenario.browser.get(agent.url() + "/search?q=nothing");
      BrowserScenario.enter("lead");
      Supplier<Integer> progress =
          () -> Integer.valueOf(BrowserScenario.the("progress").getDomProperty("value"));
      int first = progress.get();
      BrowserScenario.soon(() -> assertThat(progress.get()).isGreaterThan(first));
      BrowserScenario.the("#more button").click();
      BrowserScenario.seesIn("#more a:not([hidden])", "Search older parts");
      int stoppedAt = progress.get();
      await().during(Duration.ofSeconds(2)).until(() -> progress.get() == stoppedAt);
      System.out.printf(
          "A search in Chromium went from %d to %d%%, and stopped%n", first, stoppedAt);
    } finally {
      BrowserScenario.quitBrowser();
    }
  }

  private static void awaitQuiet(AgentProcess agent) throws IOException {
    Wait.until(
        "the backlog",
        Duration.ofMinutes(30),
        () -> AgentProcess.moving(agent.status().path("counts")) == 0);
  }

  private static void time(BrowserTab tab, String path, IntFunction<String> rest, String expected) {
    long[] millis = new long[20];
    for (int i = 0; i < millis.length; i++) {
      long began = System.nanoTime();
      tab.open(path + rest.apply(i));
      millis[i] = (System.nanoTime() - began) / 1_000_000;
      assertThat(tab.html()).contains(expected);
    }
    long first = millis[0];
    Arrays.sort(millis);
    System.out.printf(
        "Page %.40s: first %d ms, median %d ms, slowest %d ms%n",
        path + rest.apply(0), first, millis[10], millis[19]);
  }
}

package linetally.simulator.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Jsons;
import linetally.simulator.rig.Footprint;
import linetally.simulator.rig.Wait;

/** How long the commands take against a running agent, and what open cases cost. */
record CommandTimes(Bench bench, int events) {
  /** With a tenth of the events in the ledger, and with all. */
  void commands() throws IOException {
    try (AgentGateway gateway = bench.agent("500ms")) {
      gateway.start();
      for (int size : List.of(events / 10, events)) {
        gateway.rate(size - gateway.line.made.get(), 100);
        gateway.awaitSilence(6);
        commands(gateway, ", %,d events".formatted(size));
      }
    }
  }

  private void commands(AgentGateway gateway, String size) throws IOException {
    String serial = "0" + Load.FIRST;
    String first =
        Jsons.parse(gateway.agent.output("find", serial, "--json"))
            .at("/events/0/action_id")
            .asText();
    time("balance" + size, 3, gateway, "balance", "--from", "2026-09-28", "--to", "2026-09-29");
    time("status" + size, 7, gateway, "status");
    time("find" + size, 3, gateway, "find", serial);
    time("show" + size, 3, gateway, "show", first);
    time("check" + size, 1, gateway, "check");
    time("ledger verify" + size, 1, gateway, "ledger", "verify");
    time("backup" + size, 1, gateway, "backup", "--to", gateway.line.folder.path().toString());
    time("dump" + size, 1, gateway, "dump");
  }

  void cases() throws IOException {
    try (AgentGateway gateway = bench.agent(Bench.SYNC_DELAY)) {
      gateway.line.consumer.copies = 2;
      makeCases(gateway.start(), events / 5);
      for (String minute : List.of("first", "second")) {
        Duration before = Footprint.processorTime(gateway.service());
        Background.pause(60_000);
        bench.note(
            "%,d new cases, in their %s minute".formatted(events / 5, minute),
            Footprint.processorTime(gateway.service()).minus(before).toMillis() / 600.0,
            "% of a core");
      }
      makeCases(gateway, events * 3 / 10);
      time(
          "Export of %,d cases".formatted(events / 2),
          1,
          gateway,
          "review",
          "export",
          "--to",
          gateway.line.folder.path().toString());
    }
  }

  private static void makeCases(AgentGateway gateway, int count) throws IOException {
    gateway.load().post(count, 100);
    Wait.until(
        "the cases",
        Duration.ofMinutes(5),
        () -> gateway.agent.status().at("/counts/review").asInt() == gateway.line.made.get());
  }

  /** The median time of some runs of a command, from the launcher's start to its end. */
  private void time(String title, int runs, AgentGateway gateway, String... command)
      throws IOException {
    double[] seconds = new double[runs];
    for (int i = 0; i < runs; i++) {
      long began = System.nanoTime();
      gateway.agent.output(command);
      seconds[i] = (System.nanoTime() - began) / 1e9;
    }
    bench.note(title, Arrays.stream(seconds).sorted().toArray()[runs / 2], "s");
  }
}

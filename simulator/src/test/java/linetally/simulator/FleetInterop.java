package linetally.simulator;

import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Service;
import linetally.simulator.rig.Wait;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FleetInterop {
  private static final int ROUND = 500;

  @TempDir Path folder;
  private final List<AgentProcess> agents = new ArrayList<>();

  private AgentProcess agent(String name, String plant) throws IOException {
    AgentProcess agent =
        new AgentProcess(
            AgentProcess.findLauncher(), Files.createDirectory(folder.resolve(name)), plant);
    Path config = folder.resolve(name).resolve("agent.yaml");
    Files.writeString(config, Files.readString(config).replace("line3-pc1", name));
    agents.add(agent);
    return agent;
  }

  @AfterEach
  void stop() {
    agents.forEach(AgentProcess::close);
  }

  private static int count(AgentProcess agent, String state) throws IOException {
    return agent.status().path("counts").path(state).asInt();
  }

  @Test
  void everyEventCountsOnceThoughEveryPartOfTheWayIsKilled() throws Exception {
    try (ReceivingSide receiving = new ReceivingSide(folder)) {
      List<Service> victims =
          new ArrayList<>(
              List.of(
                  receiving.receiver("one", yaml -> yaml).service(),
                  receiving.broker,
                  receiving.receiver("two", yaml -> yaml).service(),
                  receiving.database));
      for (String name : List.of("pc1", "pc2", "pc3")) {
        agent(name, receiving.example("with-receiver")).start();
        victims.add(agents.get(agents.size() - 1).service());
      }
      victims.get(0).awaitReady();
      victims.get(2).awaitReady();
      victims.add(receiving.broker);

      for (int round = 0; round < 10; round++) {
        for (int i = 0; i < agents.size(); i++) {
          new Producer(agents.get(i).producer(), "st" + i).make(round * ROUND, ROUND);
        }
        if (round < victims.size()) {
          // An agent dies just after it has recorded, so that its sends are under way.
          Service victim = victims.get(round);
          if (round >= 4 && round < 7) {
            new Producer(agents.get(round - 4).producer(), "st" + (round - 4))
                .make((round + 1) * ROUND, ROUND);
          }
          if (victim.equals(receiving.database)) {
            Servers.end(victim, "QUIT");
          } else {
            victim.kill();
          }
          System.out.println(
              "Killed with "
                  + (victim.equals(receiving.database)
                      ? "?"
                      : receiving.sql("SELECT count(*) FROM production_event"))
                  + " of "
                  + 3 * (round + 1) * ROUND
                  + " rows stored");
          victim.start();
        }
      }

      for (AgentProcess agent : agents) {
        Wait.until(
            "every event to be confirmed",
            Duration.ofMinutes(3),
            () -> count(agent, "confirmed") == 10 * ROUND);
        assertThat(AgentProcess.cases(agent.reviewer())).isEmpty();
        System.out.println("Attempts: " + agent.status().at("/routes/0/attempts"));
      }
      assertThat(
              receiving.sql(
                  "SELECT count(*) || ' ' || count(DISTINCT (source, event_id)) FROM"
                      + " production_event"))
          .isEqualTo("15000 15000");
      assertThat(receiving.sql("SELECT count(*) FROM production_event_rejected")).isEqualTo("0");
    }
  }

  @Test
  void twoAgentsFromOneCopiedFolderStoreEachEventOnceAndPointAtTheCopy() throws Exception {
    try (ReceivingSide receiving = new ReceivingSide(folder)) {
      ReceivingSide.Receiver receiver = receiving.receiver("one", yaml -> yaml);
      AgentProcess original = agent("pc1", receiving.example("with-receiver"));
      receiver.service().awaitReady();
      receiving.broker.stop();
      original.start();
      new Producer(original.producer(), "line3").make(0, 500);
      original.service().stop();
      AgentProcess copy = agent("copy", receiving.example("with-receiver"));
      Files.writeString(
          folder.resolve("copy/agent.yaml"),
          Files.readString(folder.resolve("copy/agent.yaml")).replace("agent: copy", "agent: pc1"));
      FileUtils.deleteDirectory(folder.resolve("copy/data").toFile());
      FileUtils.copyDirectory(
          folder.resolve("pc1/data").toFile(), folder.resolve("copy/data").toFile());

      receiving.broker.start();
      copy.service().launch();
      original.start();
      copy.service().awaitReady();
      eventually(
          () ->
              assertThat(copy.output("status", "--json"))
                  .contains(
                      "\"confirmed\":500",
                      "\"kind\":\"copied\"",
                      "last ran as agent pc1 in " + folder.resolve("pc1/data")));
      eventually(
          () ->
              assertThat(original.status().toString())
                  .contains(
                      "\"confirmed\":500",
                      "\"kind\":\"copied\"",
                      "another client has the same id, ulm-pc1-parts"));
      assertThat(
              receiving.sql(
                  "SELECT count(*) || ' ' || count(DISTINCT event_id) FROM production_event"))
          .isEqualTo("500 500");
    }
  }
}

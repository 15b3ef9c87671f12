package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;
import linetally.simulator.plant.Background;
import linetally.simulator.plant.Fault;
import linetally.simulator.rig.Http;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The plant's store, behind a server that is slow or refuses. */
class AwkwardStoreIT extends PlantScenario {
  /** Stands for an answer in which a row has no entry id. */
  private static final int SPOILED = 299;

  private HttpServer front;
  private volatile ToIntFunction<String> status = query -> 200;

  private void startBehindFront(boolean byKey) throws IOException {
    plant = RouteSetup.MQTT5.plant(false);
    Http store = new Http(plant.httpUrl(), "");
    front = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    front.setExecutor(Executors.newCachedThreadPool(Background::thread));
    front.createContext(
        "/entries",
        exchange -> {
          int code = status.applyAsInt(exchange.getRequestURI().getRawQuery());
          String body =
              code == SPOILED
                  ? "{\"entries\":[{\"serial\":\"A7\"}]}"
                  : store.text(exchange.getRequestURI().toString());
          exchange.sendResponseHeaders(code == SPOILED ? 200 : code, 0);
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.close();
        });
    front.start();
    String yaml =
        RouteSetup.MQTT5
            .configuration(plant, "", "")
            .replace(plant.httpUrl(), "http://127.0.0.1:" + front.getAddress().getPort())
            .replace("timeout: 1s}", "timeout: 2s}");
    site =
        new EmbeddedAgent(
            folder,
            byKey
                ? yaml.replace("action_id={action_ids}\"", "serial={serial}\", key: [serial]")
                : yaml);
  }

  @AfterEach
  void stopFront() {
    front.stop(0);
  }

  /** A query for ten of them would pass the timeout, and one for a hundred would by far. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSlowStoreIsNotUnreachableAndSendingStartsWithItsFirstAnswers(boolean byKey)
      throws IOException {
    startBehindFront(byKey);
    status =
        query -> {
          Background.pause(300L * query.split(",", -1).length);
          return 200;
        };
    site.make(100);
    eventually(
        () -> {
          assertThat(site.status().path("incidents").findValuesAsText("kind")).isEmpty();
          assertThat(plant.store().actionIds()).isGreaterThan(3);
        });
    assertThat(plant.store().actionIds()).isLessThan(100);
    status = query -> 200;
    site.awaitCounts("confirmed 100");
    assertThat(plant.store().writes()).isEqualTo(100);
    assertThat(site.status().toString()).doesNotContain("store-unreachable");
  }

  @ParameterizedTest
  @ValueSource(ints = {2_048, 300})
  void aBacklogDrainsThoughLongQueriesAreRefused(int longest) throws IOException {
    startBehindFront(false);
    status = query -> query.length() > longest ? 404 : 200;
    List<String> made = site.make(600);
    site.awaitCounts("confirmed 600");
    assertStoredOnce(made);
    assertThat(site.command(0, "check").contains("is slow to answer, a query for more than"))
        .isEqualTo(longest < 2_000);
  }

  @Test
  void aLookupByKeyThatFailsIsNoEntryAndTheQuestionGivesTheKey() throws IOException {
    startBehindFront(true);
    plant.faults().on(Fault.DROP);
    status = query -> query.contains("A7") && plant.faults().hits(Fault.DROP) > 0 ? SPOILED : 200;
    String sent = site.record("{'serial':'A7'}");
    eventually(() -> assertThat(site.cases()).isEqualTo(Map.of(sent, "store-unreachable")));
    assertThat(site.event(sent).path("question").asText())
        .contains("for serial A7: an entry has no entry_id");
  }
}

package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static linetally.simulator.EmbeddedAgent.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Senders that stall, and files that go missing, under a running agent. */
class SlowSendersIT extends PlantScenario {
  private final List<Socket> stalled = new ArrayList<>();

  private Socket stall(String path, String token, int declared) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), site.agent.url().getPort());
    stalled.add(socket);
    String head =
        "POST %s HTTP/1.1\r\n"
            + "Host: pc1\r\n"
            + "Authorization: Bearer %s\r\n"
            + "Content-Length: %d\r\n\r\n"
            + "[{\"source\":";
    socket.getOutputStream().write(head.formatted(path, token, declared).getBytes(UTF_8));
    return socket;
  }

  @AfterEach
  void hangUp() throws IOException {
    for (Socket socket : stalled) {
      socket.close();
    }
  }

  @Test
  void theOthersAreServedWhileManyStallInTheMiddleOfABody() throws IOException {
    start(RouteSetup.MQTT5);
    for (int i = 0; i < 70; i++) {
      stall("/v1/events", site.agent.access().token().value(), i % 2 == 0 ? 300 : 16 * 1024 * 1024);
      stall("/sign-in", "none", 300);
    }
    assertThat(site.api().answers("/healthz")).isTrue();
    List<String> made = site.make(1_000);
    site.awaitCounts("confirmed 1000");
    assertStoredOnce(made);
  }

  @Test
  void pastTheLimitOfOpenRequestsTheNextIsRefusedAndHealthzAnswers() throws IOException {
    start(RouteSetup.MQTT5);
    for (int i = 0; i < 511; i++) {
      stall("/sign-in", "none", 300);
    }
    site.make(1);
    // The last one is itself refused if it comes while another request is being served.
    eventually(
        () -> {
          stall("/sign-in", "none", 300);
          assertThat(site.api().send("GET", "/v1/status", "").body().path("detail").asText())
              .contains("512 requests open");
        });
    assertThat(site.api().answers("/healthz")).isTrue();
    hangUp();
    eventually(() -> assertThat(site.api().answers("/v1/status")).isTrue());
  }

  @Test
  void aDeletedAccessFileIsWrittenAgain() throws IOException {
    start(RouteSetup.MQTT5);
    Files.delete(folder.resolve("data/access.json"));
    eventually(() -> assertThat(site.command(0, "status")).contains("parts"));
  }
}

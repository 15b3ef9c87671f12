package linetally.simulator.drill;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import linetally.simulator.plant.Background;

/** Posts one event at a time. */
final class HttpChannel implements Channel {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final URI url;

  HttpChannel(String url) {
    this.url = URI.create(url + "/bookings");
  }

  @Override
  public List<JsonNode> send(List<JsonNode> events) {
    // After an error it stops, and the rest is sent on the next try.
    return events.stream().dropWhile(this::post).toList();
  }

  private boolean post(JsonNode event) {
    HttpRequest request =
        HttpRequest.newBuilder(url)
            .timeout(Duration.ofMillis(DrillRow.SEND_TIMEOUT))
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    event.<ObjectNode>deepCopy().put("specversion", "1.0").toString()))
            .build();
    boolean taken =
        CLIENT
            .sendAsync(request, HttpResponse.BodyHandlers.discarding())
            .handle((answer, failure) -> failure == null && answer.statusCode() / 100 == 2)
            .join();
    Background.pause(taken ? 0 : 50);
    return taken;
  }

  @Override
  public void close() {}
}

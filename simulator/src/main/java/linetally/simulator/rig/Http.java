package linetally.simulator.rig;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import linetally.simulator.plant.Jsons;

/** JSON calls to one server. */
public final class Http {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(5))
          .build();

  /** An answer of any status. */
  public record Answer(int status, JsonNode body, HttpHeaders headers) {}

  private final String base;
  private final String token;

  public Http(String base, String token) {
    this.base = base;
    this.token = token;
  }

  public JsonNode get(String path) throws IOException {
    return good(send("GET", path, ""));
  }

  public JsonNode post(String path, JsonNode body) throws IOException {
    return good(send("POST", path, body.toString()));
  }

  private JsonNode good(Answer answer) throws IOException {
    if (answer.status() >= 400) {
      throw new IOException(
          base + " answered " + answer.status() + ": " + answer.body().path("detail").asText());
    }
    return answer.body();
  }

  /**
   * Makes a call.
   *
   * @param headers names and values, in turn
   */
  public Answer send(String method, String path, String body, String... headers)
      throws IOException {
    HttpResponse<String> response = exchange(method, path, body, headers);
    return new Answer(response.statusCode(), Jsons.parse(response.body()), response.headers());
  }

  /** An answer that is not JSON. */
  public String text(String path) throws IOException {
    return exchange("GET", path, "").body();
  }

  private HttpResponse<String> exchange(String method, String path, String body, String... headers)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .timeout(Duration.ofSeconds(60))
            .header("Authorization", "Bearer " + token)
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    try {
      return CLIENT.send(
          (headers.length == 0 ? request : request.headers(headers)).build(),
          HttpResponse.BodyHandlers.ofString());
    } catch (ConnectException e) {
      throw new ConnectException("Nothing answers at " + base + ".");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted");
    }
  }

  public boolean answers(String path) {
    try {
      return send("GET", path, "").status() == 200;
    } catch (IOException e) {
      return false;
    }
  }
}

package linetally.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.net.PercentEscaper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import linetally.agent.app.Agent;
import linetally.agent.app.ApiAccess;
import linetally.agent.audit.Actor;
import linetally.agent.config.AgentSettings;
import linetally.agent.event.Json;
import linetally.agent.review.DecisionRequest;
import linetally.agent.review.DecisionResult;
import linetally.agent.review.files.export.CaseExport;
import linetally.agent.support.Failures;
import org.jspecify.annotations.Nullable;

/** Derby admits one process, so commands reach the ledger through the agent's API. */
final class AgentClient implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(5))
          .build();
  private final ApiAccess access;
  private final @Nullable Agent idle;

  private AgentClient(ApiAccess access, @Nullable Agent idle) {
    this.access = access;
    this.idle = idle;
  }

  /** For a command that needs the service. */
  static AgentClient running(AgentSettings settings) throws IOException {
    String none = "No agent is running on " + settings.data() + ". Start it with: edge-agent run";
    return find(settings).orElseThrow(() -> new IOException(none));
  }

  /** For a command that needs only the ledger. If the service is down, this process opens it. */
  static AgentClient anyway(AgentSettings settings) throws IOException {
    Optional<AgentClient> running = find(settings);
    if (running.isPresent()) {
      return running.get();
    }
    Agent idle = Agent.openIdle(settings);
    return new AgentClient(idle.access(), idle);
  }

  static boolean runs(AgentSettings settings) throws IOException {
    return find(settings).isPresent();
  }

  private static Optional<AgentClient> find(AgentSettings settings) throws IOException {
    return ApiAccess.read(settings.data())
        .map(access -> new AgentClient(access, null))
        .filter(AgentClient::answers);
  }

  /** A killed agent leaves its access file behind, and another program may have its port. */
  private boolean answers() {
    try {
      return get("/v1/status").has("counts");
    } catch (IOException e) {
      return false;
    }
  }

  /** Puts values into a path or a query, where it has %s. */
  static String path(String format, Object... values) {
    PercentEscaper escaper = new PercentEscaper("-_", false);
    return format.formatted(
        Arrays.stream(values).map(one -> escaper.escape(one.toString())).toArray());
  }

  JsonNode get(String path) throws IOException {
    return call("GET", path, new byte[0]);
  }

  /** Reads the cases page by page, so that any number of them fits in memory. */
  void eachCase(String parameters, CaseExport.CaseSink sink) throws IOException {
    for (String next = "0"; next != null; ) {
      JsonNode page = get("/v1/cases?limit=1000&after=" + next + parameters);
      for (JsonNode held : page.path("cases")) {
        sink.take(held);
      }
      next = page.path("next").textValue();
    }
  }

  List<DecisionResult> decide(List<DecisionRequest> requests) throws IOException {
    ObjectNode body = Json.object();
    body.putArray("decisions").addAll(requests.stream().map(DecisionRequest::json).toList());
    return post("/v1/decisions", body)
        .path("results")
        .valueStream()
        .map(DecisionResult::of)
        .toList();
  }

  JsonNode post(String path, JsonNode body) throws IOException {
    return call("POST", path, Json.bytes(body));
  }

  /**
   * Makes a call.
   *
   * @throws IOException with the agent's own words, if it refuses
   */
  JsonNode call(String method, String path, byte[] body) throws IOException {
    HttpResponse<byte[]> response =
        send(method, path, BodyPublishers.ofByteArray(body), BodyHandlers.ofByteArray());
    JsonNode answer = Json.MAPPER.readTree(response.body());
    if (response.statusCode() >= 400) {
      throw new IOException(answer.path("detail").asText());
    }
    return answer;
  }

  /** Starts long work, which the agent answers with lines of progress and then the result. */
  JsonNode work(String path, InputStream body, Consumer<String> progress) throws IOException {
    JsonNode last = MissingNode.getInstance();
    try (BufferedReader lines = lines(path, body)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        last = Json.MAPPER.readTree(line);
        if (last.has("progress")) {
          progress.accept(last.path("progress").asText());
        }
      }
    }
    if (!last.has("result")) {
      throw new IOException(
          last.path("detail")
              .asText(
                  "The agent stopped before the end. Give the command again: nothing is done"
                      + " twice."));
    }
    return last.path("result");
  }

  BufferedReader lines(String path, InputStream body) throws IOException {
    InputStream in =
        send("POST", path, BodyPublishers.ofInputStream(() -> body), BodyHandlers.ofInputStream())
            .body();
    return new BufferedReader(new InputStreamReader(in, UTF_8));
  }

  InputStream download(String path) throws IOException {
    var response = send("GET", path, BodyPublishers.noBody(), BodyHandlers.ofInputStream());
    if (response.statusCode() >= 400) {
      throw new IOException(Json.MAPPER.readTree(response.body()).path("detail").asText());
    }
    return response.body();
  }

  /** Whether this is the running service, rather than the ledger opened for one command. */
  boolean reachesService() {
    return idle == null;
  }

  private <T> HttpResponse<T> send(
      String method, String path, BodyPublisher body, BodyHandler<T> answer) throws IOException {
    HttpRequest request =
        HttpRequest.newBuilder(access.url().resolve(path))
            .timeout(TIMEOUT)
            .header("Authorization", "Bearer " + access.token().value())
            .header("Content-Type", "application/json")
            .header("X-Login", path("%s", Actor.ofProcess().login()))
            .method(method, body)
            .build();
    try {
      return http.send(request, answer);
    } catch (IOException e) {
      throw new IOException(
          "The agent did not answer ("
              + Failures.describe(e)
              + "). Check that it runs, and give the command again: nothing is done twice.",
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted.");
    }
  }

  @Override
  public void close() {
    if (idle != null) {
      idle.close();
    }
  }
}

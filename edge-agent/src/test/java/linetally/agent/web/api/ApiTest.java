package linetally.agent.web.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import linetally.agent.Events;
import linetally.agent.OfflineAgent;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.rules.State;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The API of an agent that can reach no broker, server or store. */
class ApiTest {
  @TempDir static Path folder;
  private static OfflineAgent agent;
  private static final Map<String, String> TOKENS = new HashMap<>();

  @BeforeAll
  static void start() throws IOException {
    agent = new OfflineAgent(folder).start();
    List.of("producer", "viewer", "reviewer")
        .forEach(
            role ->
                TOKENS.put(role, agent.command("user", "add", role, "--role", role).out().strip()));
  }

  @AfterAll
  static void stop() {
    agent.close();
  }

  private static HttpRequest.Builder posting(String body) {
    return agent
        .request(TOKENS.get("producer"), "/v1/events")
        .POST(BodyPublishers.ofString(body.replace('\'', '"')));
  }

  private static HttpResponse<String> post(String body) {
    return agent.send(posting(body));
  }

  private static HttpResponse<String> get(String path) {
    return agent.send(agent.request(TOKENS.get("viewer"), path));
  }

  private static JsonNode json(HttpResponse<String> response) {
    return Json.tree(response.body().getBytes(UTF_8));
  }

  private static String event(String id, String rest) {
    return "{'source':'s','id':'" + id + "','type':'part.done'" + rest + "}";
  }

  @Test
  void aRepeatIsRecognisedAndAConflictNamesItsField() {
    HttpResponse<String> first =
        post(event("1", ",'time':'2026-09-28T06:00:01+02:00','data':{'a':1,'b':{'c':2}}"));
    assertThat(first.statusCode()).isEqualTo(201);
    assertThat(json(first))
        .isEqualTo(
            Events.json(
                "{'action_id':'" + ActionId.derive("ulm", "s", "1") + "','state':'ready'}"));

    HttpResponse<String> again =
        post(
            "{ 'data':{'b':{'c':2},'a':1}, 'specversion':'1.0', 'time':'2026-09-28 05:00:01+0100',"
                + " 'type':'part.done', 'id':'1', 'source':'s' }");
    assertThat(again.statusCode()).isEqualTo(200);
    assertThat(again.body()).isEqualTo(first.body());

    HttpResponse<String> other =
        post(event("1", ",'time':'2026-09-28T04:00:01Z','data':{'a':1,'b':{'c':3}}"));
    assertThat(other.statusCode()).isEqualTo(409);
    assertThat(json(other).path("detail").asText())
        .contains("data.b.c was recorded as 2 and is now 3");
  }

  static Stream<Arguments> badEvents() {
    return Stream.of(
        Arguments.of(400, "source", "{'id':'x','type':'part.done'}"),
        Arguments.of(400, "id", "{'source':'s','id':17,'type':'part.done'}"),
        Arguments.of(400, "id", event("x ", "")),
        Arguments.of(400, "id", event("x\\ny", "")),
        Arguments.of(400, "time", event("x", ",'time':'2026-09-28T06:00:01'")),
        Arguments.of(400, "specversion", event("x", ",'specversion':'0.3'")),
        Arguments.of(400, "Serial", event("x", ",'Serial':'1'")),
        Arguments.of(400, "actionid", event("x", ",'actionid':'A'")),
        Arguments.of(400, "quantity", event("x", ",'data':{'quantity':1,'quantity':2}")),
        Arguments.of(400, "data.text", event("x", ",'data':{'text':'\\ud83d'}")),
        Arguments.of(400, "corrects", event("x", ",'corrects':'B17'")),
        Arguments.of(400, "JSON object", "17"),
        Arguments.of(413, "id", event("x".repeat(257), "")),
        Arguments.of(413, "256 KiB", event("x", ",'data':'" + "x".repeat(256 * 1024) + "'")),
        Arguments.of(413, "32 levels", event("x", ",'data':" + "[".repeat(32) + "]".repeat(32))),
        Arguments.of(
            413, "32 levels", event("x", ",'data':" + "[".repeat(5_000) + "]".repeat(5_000))),
        Arguments.of(413, "data.n", event("x", ",'data':{'n':1e999999999}")),
        Arguments.of(413, "data.n", event("x", ",'data':{'n':" + "9".repeat(2_000) + "}")),
        Arguments.of(413, "data.n", event("x", ",'data':{'n':1." + "9".repeat(990) + "e-40}")),
        Arguments.of(422, "type", "{'source':'s','id':'x','type':'alarm'}"),
        Arguments.of(422, "data.serial", "{'source':'press1','id':'x','type':'stroke'}"),
        Arguments.of(422, "corrects", event("x", ",'corrects':'" + "A".repeat(26) + "'")));
  }

  @ParameterizedTest(name = "{index}: {0} {1}")
  @MethodSource("badEvents")
  void aBadEventIsRefusedByNameAndTheRestOfItsBatchIsRecorded(
      int status, String named, String bad) {
    HttpResponse<String> alone = post(bad);
    assertThat(alone.statusCode()).isEqualTo(status);
    assertThat(alone.headers().firstValue("Content-Type").orElseThrow())
        .startsWith("application/problem+json");
    assertThat(json(alone).path("detail").asText()).contains(named);

    String id = UUID.randomUUID().toString();
    JsonNode results =
        json(post(
                "["
                    + event(id, "")
                    + ", "
                    + bad
                    + " ,"
                    + event(id + "b", "")
                    + ","
                    + event(id, "")
                    + "]"))
            .path("results");
    assertThat(results)
        .extracting(result -> result.path("status").asInt())
        .containsExactly(201, status, 201, 200);
    assertThat(results.get(1).path("detail").asText()).contains(named);
    assertThat(get("/v1/events/" + results.get(2).path("action_id").asText()).statusCode())
        .isEqualTo(200);
  }

  @Test
  void whatIsJustWithinTheLimitsIsTaken() {
    assertThat(post(event("deep", ",'data':" + "[".repeat(31) + "]".repeat(31))).statusCode())
        .isEqualTo(201);
    String shell = event("large", ",'data':''");
    assertThat(
            post(event("large", ",'data':'" + "x".repeat(256 * 1024 - shell.length()) + "'"))
                .statusCode())
        .isEqualTo(201);
    assertThat(json(post(batch("within", 1_000))).path("results"))
        .hasSize(1_000)
        .allMatch(result -> result.path("status").asInt() == 201);
  }

  private static String batch(String prefix, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> event(prefix + i, ""))
        .collect(Collectors.joining(",", "[", "]"));
  }

  @Test
  void aRequestThatIsWrongAsAWholeRecordsNothing() {
    assertThat(post(batch("whole", 1_001)).statusCode()).isEqualTo(413);
    assertThat(post(batch("whole", 2).replace("]", "")).statusCode()).isEqualTo(400);
    assertThat(post(batch("whole", 2) + "[]").statusCode()).isEqualTo(400);
    assertThat(post("").statusCode()).isEqualTo(400);
    byte[] huge =
        (batch("whole", 1) + " ".repeat(16 * 1024 * 1024 - batch("whole", 1).length() + 1))
            .replace('\'', '"')
            .getBytes(UTF_8);
    assertThat(
            agent
                .send(
                    posting("")
                        .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(huge))))
                .statusCode())
        .isEqualTo(413);
    assertThat(get("/v1/events/" + ActionId.derive("ulm", "s", "whole0")).statusCode())
        .isEqualTo(404);
  }

  @Test
  void anIdempotencyKeyStandsForTheId() {
    assertThat(
            agent
                .send(
                    posting("{'source':'s','type':'part.done'}").header("Idempotency-Key", "key-1"))
                .statusCode())
        .isEqualTo(201);
    assertThat(post(event("key-1", "")).statusCode()).isEqualTo(200);
    assertThat(
            agent.send(posting(event("key-2", "")).header("Idempotency-Key", "key-1")).statusCode())
        .isEqualTo(400);
  }

  @Test
  void valuesComeBackWithEveryDigit() {
    String data =
        "{'a':9007199254740993,'b':18446744073709551615,'c':0.1,'d':1.50,'e':'000123','f':'Größe"
            + " 🔩','g':0.00000010}";
    String actionId = json(post(event("digits", ",'data':" + data))).path("action_id").asText();
    assertThat(get("/v1/events/" + actionId).body()).contains(data.replace('\'', '"'));
    for (String text : List.of("digits", "000123", "1.50", "18446744073709551615", "Größe 🔩")) {
      assertThat(
              json(get("/v1/events?find=" + URLEncoder.encode(text, UTF_8)))
                  .findValuesAsText("action_id"))
          .containsExactly(actionId);
    }
    assertThat(json(get("/v1/events?find=00012")).path("events")).isEmpty();
  }

  @Test
  void aCorrectionIsLinkedBothWays() {
    String old = json(post(event("wrong", ""))).path("action_id").asText();
    String correction =
        json(post(event("right", ",'corrects':'" + old + "'"))).path("action_id").asText();
    assertThat(json(get("/v1/events/" + old)).path("corrected_by"))
        .extracting(JsonNode::asText)
        .containsExactly(correction);
    assertThat(json(get("/v1/events/" + correction)).at("/event/corrects").asText()).isEqualTo(old);
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /healthz, 200 200 200 200",
    "POST, /v1/events, 401 400 403 403",
    "GET, /v1/events/AAAAAAAAAAAAAAAAAAAAAAAAAA, 401 404 404 404",
    "GET, /v1/status, 401 403 200 200",
    "GET, /v1/cases, 401 403 200 200",
    "GET, /v1/cases?limit=1001, 401 403 400 400",
    "POST, /v1/routes/parts/resume, 401 403 403 200",
    "POST, /v1/users, 401 403 403 403",
    "GET, /v1/nothing, 404 404 404 404"
  })
  void eachRoleMayDoOnlyItsOwn(String method, String path, String statuses) {
    assertThat(
            Stream.of("nobody", "producer", "viewer", "reviewer")
                .map(
                    role ->
                        agent.send(
                            agent
                                .request(TOKENS.getOrDefault(role, "lt_wrong"), path)
                                .method(method, BodyPublishers.noBody())))
                .map(response -> "" + response.statusCode())
                .collect(Collectors.joining(" ")))
        .isEqualTo(statuses);
  }

  @Test
  void anUnreachablePlantIsOneIncidentForEachRouteAndCostsNoAttempt() {
    post(event("waiting", ""));
    await().until(() -> json(get("/v1/status")).path("incidents").size() == 2);
    JsonNode status = json(get("/v1/status"));
    assertThat(status.path("incidents").findValuesAsText("message"))
        .allMatch(message -> message.contains("Connection refused"));
    assertThat(status.path("routes").findValuesAsText("attempts")).containsOnly("0");
    assertThat(status.path("counts")).hasSameSizeAs(State.values());
    assertThat(status.at("/counts/ready").asInt()).isPositive();
  }

  private static HttpResponse<String> postBinary(String id, String type, byte[] body) {
    return agent.send(
        agent
            .request(TOKENS.get("producer"), "/v1/events")
            .headers(
                "ce-specversion",
                "1.0",
                "CE-Id",
                id,
                "ce-source",
                "line%203/st+40",
                "ce-type",
                "part.done",
                "ce-subject",
                "\"Gr%C3%B6%C3%9Fe\"",
                "Content-Type",
                type)
            .POST(BodyPublishers.ofByteArray(body)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          j | application/json               | {"id":7} | 'data':{'id':7}
          l | application/vnd.mes+json       | [1,2]    | 'data':[1,2]
          t | text/plain; charset=iso-8859-1 | Maß      | 'data':'Maß'
          x | application/xml                | <a/>     | 'data':'<a/>'
          b | application/octet-stream       | ÿa       | 'data_base64':'/2E='
          """)
  void anEventInBinaryModeIsTheSameAsInStructuredMode(
      String id, String type, String body, String data) {
    HttpResponse<String> binary = postBinary(id, type, body.getBytes(ISO_8859_1));
    assertThat(binary.statusCode()).as(binary.body()).isEqualTo(201);
    HttpResponse<String> again =
        agent.send(
            posting(
                    "{'specversion':'1.0','source':'line 3/st+40','id':'%s','type':'part.done','subject':'Größe','datacontenttype':'%s',%s}"
                        .formatted(id, type, data))
                .headers(
                    "Content-Type",
                    "application/cloudevents+json",
                    "ce-specversion",
                    "1.0",
                    "ce-id",
                    "other"));
    assertThat(again.statusCode()).as(again.body()).isEqualTo(200);
    assertThat(again.body()).isEqualTo(binary.body());
  }

  @Test
  void wrongBinaryDataIsRefused() {
    assertThat(
            List.of(
                postBinary("%C0%A0", "text/plain", new byte[1]),
                postBinary("w1", "text/plain", new byte[] {-1}),
                postBinary("w2", "application/json", new byte[] {'{'}),
                post(event("w3", ",'data_base64':'?'")),
                post(event("w4", ",'data':1,'data_base64':'AA=='"))))
        .extracting(HttpResponse::statusCode)
        .containsOnly(400);
    assertThat(postBinary("w5", "image/png", new byte[200_000]).statusCode()).isEqualTo(413);
  }
}

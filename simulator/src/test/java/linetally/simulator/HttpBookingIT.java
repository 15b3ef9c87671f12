package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import linetally.simulator.plant.Ports;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A web service as the target: what its answers confirm, its pauses, and its secrets. */
class HttpBookingIT {
  @TempDir Path folder;
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final String url = "http://127.0.0.1:" + server.getAddress().getPort();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile Function<HttpExchange, String> answers =
      exchange -> "200 {\"id\":" + requests.size() + "}";
  private EmbeddedAgent site;

  /** An answer is its status, a space and its body. */
  HttpBookingIT() throws IOException {
    server.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          requests.add(
              exchange.getRequestMethod()
                  + " "
                  + exchange.getRequestURI()
                  + " "
                  + exchange.getRequestHeaders().getFirst("Authorization"));
          String answer = answers.apply(exchange);
          byte[] body =
              exchange.getRequestMethod().equals("HEAD")
                  ? new byte[0]
                  : answer.substring(4).getBytes(UTF_8);
          exchange.sendResponseHeaders(
              Integer.parseInt(answer.substring(0, 3)), body.length == 0 ? -1 : body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stop() {
    site.close();
    server.stop(0);
  }

  private void start(String connection, String target, String more) throws IOException {
    Files.writeString(folder.resolve("api.token"), "first-t0ken/+abc\n");
    site =
        new EmbeddedAgent(
            folder,
            "connections: {api: {type: http, token-file: api.token, %s}}\nroutes: [{name: parts, send-timeout: 2s, target: {type: http, connection: api, %s}%s}]\n"
                .formatted(connection.isEmpty() ? "url: '" + url + "'" : connection, target, more));
  }

  private void answerInTurn(String... bodies) {
    Iterator<String> next = List.of(bodies).iterator();
    answers = exchange -> "200 " + next.next().replace('\'', '"');
  }

  @Test
  void anIdThatNamesNothingConfirmsNothing() throws Exception {
    // Failures stand apart, because each one in a row doubles the pause.
    answerInTurn(
        "{'id':'0010'}",
        "{'success':false,'id':17}",
        "{'success':0,'id':18}",
        "{'id':0}",
        "{'Status':'Error','id':771}",
        "{'status':500,'id':772}",
        "{'id':-1}",
        "{'result':'ERROR','id':773}",
        "{'errorCode':17,'id':774}",
        "{'id':'0'}",
        "{'status':'NOK','id':775}",
        "{'data':{'status':'rejected'},'id':776}",
        "{'id':'00000000'}",
        "{'success':'False','id':19}",
        "{'status':'error','id':20}",
        "{'id':'00000000-0000-0000-0000-000000000000'}",
        "{'data':{'isSuccess':false},'id':21}",
        "{'status':'FAILED','id':22}",
        "{'id':null}",
        "{'error':'unknown order','id':23}",
        "{'errors':[1],'id':24}",
        "{'id':''}",
        "{'id':false}",
        "{'error':null,'errors':[],'id':25}");
    start("", "path: /parts, entry-id: /id", "");

    List<String> parts = site.make(24);
    site.awaitCounts("confirmed 2, review 22");
    assertThat(site.event(parts.get(0)).path("state").asText()).isEqualTo("confirmed");
  }

  @Test
  void besideAStoreAnIdConfirmsNoWrongValue() throws Exception {
    answers =
        exchange ->
            exchange.getRequestMethod().equals("POST")
                ? "200 {\"id\":7}"
                : requests.stream().noneMatch(request -> request.startsWith("POST"))
                    ? "200 []"
                    : "200 [{\"action_id\":\"%s\",\"quantity\":2}]"
                        .formatted(exchange.getRequestURI().getQuery());
    start(
        "",
        "path: /parts, entry-id: /id",
        ", store: {type: http, connection: api, path: '/entries?{action_ids}', sync-delay: 200ms}");

    String part = site.record("{'quantity':3}");

    site.awaitCounts("review 1");
    assertThat(site.cases()).containsEntry(part, "mismatch");
    assertThat(site.event(part).toString()).contains("Entry 7.").doesNotContain("\"confirmed\"");
  }

  @ParameterizedTest
  @ValueSource(ints = {403, 404})
  void aStatusThatOnlyOnePartGetsStopsNoOther(int status) throws Exception {
    answers =
        exchange ->
            "A".equals(exchange.getRequestHeaders().getFirst("Order"))
                ? status + " {}"
                : "200 {\"id\":" + requests.size() + "}";
    start(
        "",
        "path: /parts, entry-id: /id, no-effect: [403, 404], headers: {Order: '{data.order}'}",
        "");

    String bad = site.record("{'order':'A'}");
    for (int i = 0; i < 20; i++) {
      site.record("{'order':'B'}");
    }

    site.awaitCounts("confirmed 20, failed 1");
    assertThat(site.cases()).containsOnlyKeys(bad);
    site.awaitNoIncident();
  }

  @Test
  void bookedWhenRejectsWhatTheServiceRefusesAndDoubtsAnyOtherAnswer() throws Exception {
    answerInTurn(
        "{'done':true,'id':1}",
        "{'done':false,'id':2,'why':'order closed'}",
        "{'id':3}",
        "<html>Sign in</html>",
        "{'done':'true','id':4}",
        "{'done':1,'id':5}",
        "{'done':null,'id':6}");
    start("", "path: /parts, entry-id: /id, booked-when: done = true", "");

    List<String> parts = site.make(7);

    site.awaitCounts("confirmed 1, failed 1, review 5");
    assertThat(site.event(parts.get(1)).path("question").asText()).contains("order closed");
  }

  @Test
  void noSecretThatTheServiceEchoesIsStoredOrShown() throws Exception {
    answers =
        exchange -> {
          String all =
              exchange.getRequestURI() + " " + exchange.getRequestHeaders().getFirst("X-Api-Key");
          String token = exchange.getRequestHeaders().getFirst("Authorization").substring(7);
          // The last is cut by the limit of a message.
          String start =
              "400 "
                  + all
                  + " "
                  + URLEncoder.encode(token, UTF_8)
                  + " "
                  + token.replace("/", "\\/")
                  + " "
                  + token.replace("+", "\\u002B")
                  + " ";
          return Strings.padEnd(start, 290, 'x') + " " + token;
        };
    start(
        "",
        "path: '/parts?sig=s1gn4ture&plant=stuttgart', headers: {X-Api-Key: k3y-0f-the-api},"
            + " entry-id: /id, no-effect: [400]",
        "");
    site.make(1);
    site.awaitCounts("failed 1");
    site.command(0, "review", "export", "--to", folder.resolve("export").toString());
    StringBuilder shown = new StringBuilder(site.command(0, "dump") + site.api().get("/v1/cases"));
    for (File file :
        FileUtils.listFiles(
            folder.resolve("export").toFile(), new String[] {"csv", "jsonl"}, true)) {
      shown.append(Files.readString(file.toPath()));
    }

    assertThat(shown)
        .contains("sig=(secret)&plant=stuttgart")
        .doesNotContain("s1gn4ture", "k3y-0f", "first-t0");
  }

  @Test
  void itWaitsForAsLongAsTheServiceAsksAndNamesTheStatus() throws Exception {
    answers =
        exchange -> {
          exchange.getResponseHeaders().add("Retry-After", "120");
          return "429 ";
        };
    start("", "path: /parts, entry-id: /id", "");
    List<String> parts = site.make(3);

    assertThat(site.awaitIncident("target-unreachable").toString()).contains("status 429");
    site.awaitCounts("ready 2, review 1");
    assertThat(site.event(parts.get(0)).path("question").asText()).contains("status 429");
    assertThat(requests).hasSize(1);

    answers = exchange -> "200 {\"id\":" + requests.size() + "}";
    site.steer("retry");
    site.awaitCounts("confirmed 2, review 1");
  }

  @Test
  void aRenewedTokenIsUsedAndTheCheckFailsForOneThatIsRefused() throws Exception {
    answers =
        exchange ->
            exchange.getRequestHeaders().getFirst("Authorization").equals("Bearer second-t0ken")
                ? "200 {\"id\":" + requests.size() + "}"
                : "401 ";
    start("", "path: /parts, entry-id: /id, no-effect: [401]", "");
    site.make(1);
    site.awaitIncident("target-refuses");
    assertThat(site.command(1, "check")).contains("status 401");

    Files.writeString(folder.resolve("api.token"), "second-t0ken\n");

    site.awaitCounts("confirmed 1");
    site.command(0, "check");
  }

  @Test
  void postsAndLookupsBothGoThroughTheProxy() throws Exception {
    answers =
        exchange ->
            requests.stream().anyMatch(one -> one.startsWith("POST"))
                    && exchange.getRequestURI().getQuery() != null
                ? "200 [{\"action_id\":\"%s\"}]".formatted(exchange.getRequestURI().getQuery())
                : "200 []";
    // Nothing listens there, so only the proxy can answer.
    String far = "http://127.0.0.1:" + Ports.free() + "/api";
    start(
        "url: '" + far + "', proxy: '" + url + "'",
        "path: /parts",
        ", store: {type: http, connection: api, path: '/entries?{action_id}', sync-delay: 300ms}");

    site.make(1);

    site.awaitCounts("confirmed 1");
    assertThat(requests)
        .anyMatch(one -> one.startsWith("POST " + far + "/parts"))
        .anyMatch(one -> one.startsWith("GET " + far + "/entries"));
  }
}

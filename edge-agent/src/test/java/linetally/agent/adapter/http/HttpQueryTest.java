package linetally.agent.adapter.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.adapter.spi.Store;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.store.QueryStore;
import linetally.agent.event.ActionId;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.settings.BadSetting;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpQueryTest {
  private long timeout = 20_000;
  private String compare = "compare: quantity\n";
  private static final List<ActionId> IDS =
      IntStream.range(0, 250).mapToObj(i -> Events.part(i).event().actionId()).toList();
  private static final String MANY = "path: \"/e?ids={action_ids}\"\nentries: /items\n";

  @TempDir Path folder;
  private final List<HttpExchange> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private volatile HttpHandler handler;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(exchange);
          handler.handle(exchange);
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private static void answer(HttpExchange exchange, int status, String body) throws IOException {
    exchange.sendResponseHeaders(status, 0);
    exchange.getResponseBody().write(body.replace('\'', '"').getBytes(UTF_8));
    exchange.close();
  }

  private List<StoreEntry> lookUp(String settings, int count) throws IOException {
    HttpService service =
        HttpService.read(
            "mes",
            Events.section(
                folder,
                "url: http://127.0.0.1:"
                    + server.getAddress().getPort()
                    + "/api/\ntoken: ${SECRET}"));
    try (Store store =
        new QueryStore(
            "parts",
            new HttpQuery(
                HttpLookupSettings.read(service, Events.section(folder, compare + settings)),
                timeout),
            timeout)) {
      return store.lookUp(IDS.subList(0, count), Instant.MIN).join();
    }
  }

  @Test
  void idsGoWithTheTokenInQueriesThatIisTakes() throws IOException {
    handler = exchange -> answer(exchange, 200, "{'items':[],'next':null,'has_more':false}");
    assertThat(lookUp(MANY, 250)).isEmpty();
    assertThat(requests)
        .extracting(
            request -> Splitter.on(',').splitToList(request.getRequestURI().getQuery()).size())
        .startsWith(1)
        .contains(72)
        .allMatch(ids -> ids <= 72);
    assertThat(requests).allMatch(request -> request.getRequestURI().toString().length() < 2_000);
    assertThat(requests)
        .allMatch(
            request ->
                request.getRequestURI().getPath().equals("/api/e")
                    && request
                        .getRequestHeaders()
                        .getFirst("Authorization")
                        .equals("Bearer hunter2"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void pagesAreFollowedAndFieldsRenamed(boolean byHeader) throws IOException {
    handler =
        exchange -> {
          boolean second = exchange.getRequestURI().getQuery().equals("page=2");
          if (byHeader && !second) {
            exchange
                .getResponseHeaders()
                .add("Link", "<?page=0>; rel=\"first\", <?page=2>; rel=\"next\"");
          }
          answer(
              exchange,
              200,
              "{'count':2,'items':[{'ref':'%s','no':%d,'body':{'qty':1.50}}]%s}"
                  .formatted(
                      IDS.get(0),
                      second ? 8 : 7,
                      second || byHeader ? "" : ",'more':'/api/e?page=2'"));
        };
    assertThat(
            lookUp(
                MANY
                    + "next: /more\n"
                    + "total: /count\n"
                    + "fields: {action_id: ref, entry_id: \"no\", quantity: body.qty}",
                1))
        .extracting(entry -> entry.entryId() + " " + entry.values().get("quantity").decimalValue())
        .containsExactly("7 1.50", "8 1.50");
  }

  @Test
  void notFoundMeansNotSeenOnlyIfTheSettingsSaySo() throws IOException {
    handler = exchange -> answer(exchange, 404, "");
    assertThat(lookUp("path: /e/{action_id}\nnot-found: 404", 2)).isEmpty();
    assertThatThrownBy(() -> lookUp("path: /e/{action_id}", 2)).hasMessageContaining("status 404");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          500 | {'items':[]}                          | ""            | status 500
          302 | {'items':[]}                          | ""            | status 302
          200 | <html>Sign in</html>                  | ""            | login page
          200 | {'items':[{'action_id':'A             | ""            | cut short
          200 | {'error':'session expired'}           | ""            | no array
          200 | {'items':[{'id':1}]}                  | ""            | no text in action_id
          200 | {'items':[],'@odata.nextLink':'/e?p'} | ""            | more pages
          200 | {'items':[],'meta':{'has_more':true}} | ""            | more pages
          200 | {'items':[],'count':3}                | total: /count | cut short
          200 | {'items':[],'n':'//127.0.0.1:1/e'}    | next: /n      | another server
          """)
  void anAnswerThatProvesNothingIsAFault(int status, String body, String settings, String cause) {
    handler = exchange -> answer(exchange, status, body);
    assertThatThrownBy(() -> lookUp(MANY + settings, 1))
        .hasCauseInstanceOf(StoreFault.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void anAnswerThatNeverEndsMeetsItsDeadline() {
    timeout = 1_000;
    handler =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write('{');
          exchange.getResponseBody().flush();
        };
    assertThatThrownBy(() -> lookUp(MANY, 1)).hasMessageContaining("no answer within 1s");
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1_000_000})
  void anAnswerThatTricklesIsHungUpOn(long declaredLength) {
    timeout = 1_000;
    CompletableFuture<IOException> hungUp = new CompletableFuture<>();
    handler =
        exchange -> {
          exchange.sendResponseHeaders(200, declaredLength);
          try {
            while (true) {
              exchange.getResponseBody().write(' ');
              exchange.getResponseBody().flush();
              Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
            }
          } catch (IOException e) {
            hungUp.complete(e);
          }
        };
    assertThatThrownBy(() -> lookUp(MANY, 1)).hasMessageContaining("no answer within 1s");
    assertThat(hungUp).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void anOversizedAnswerIsRefused() {
    handler = exchange -> answer(exchange, 200, " ".repeat(5 * 1024 * 1024) + "{'items':[]}");
    assertThatThrownBy(() -> lookUp(MANY, 1)).hasMessageContaining("4 MiB");
    handler = exchange -> answer(exchange, 200, "{'items':[" + "{},".repeat(1_000_000) + "{}]}");
    assertThatThrownBy(() -> lookUp(MANY, 1)).hasMessageContaining("JSON tokens");
  }

  /** Answers with some entries for each id, and stops at a number of rows. */
  private void answerWith(int copies, int padding, int most) {
    handler =
        exchange ->
            answer(
                exchange,
                200,
                Splitter.on(',')
                    .splitToStream(exchange.getRequestURI().getQuery().substring(4))
                    .flatMap(
                        id ->
                            Collections.nCopies(
                                copies,
                                "{'action_id':'%s','pad':'%s'}".formatted(id, "x".repeat(padding)))
                                .stream())
                    .limit(most)
                    .collect(Collectors.joining(",", "{'items':[", "]}")));
  }

  @Test
  void aBatchWhoseAnswerIsTooLargeIsReadInParts() throws IOException {
    answerWith(1, 60_000, 999);
    assertThat(lookUp(MANY, 100)).hasSize(100);
  }

  @Test
  void aCutBetweenTheEntriesOfOneEventHidesNoDuplicate() throws IOException {
    answerWith(2, 0, 5);
    assertThat(lookUp(MANY, 10)).hasSize(20);
  }

  @Test
  void notFoundCannotSpeakForManyIds() {
    assertThatThrownBy(() -> lookUp(MANY + "not-found: 404", 2)).isInstanceOf(BadSetting.class);
  }

  @Test
  void aStoreThatRefusesLongQueriesIsAskedInShorterOnes() throws IOException {
    Set<String> asked = ConcurrentHashMap.newKeySet();
    handler =
        exchange -> {
          String query = exchange.getRequestURI().getQuery();
          if (query.length() <= 500) {
            asked.addAll(Splitter.on(',').splitToList(query.substring("ids=".length())));
          }
          answer(exchange, query.length() > 500 ? 404 : 200, "{'items':[]}");
        };
    assertThat(lookUp(MANY, 250)).isEmpty();
    assertThat(asked).hasSize(250);
    assertThat(requests).filteredOn(request -> request.getResponseCode() == 404).hasSizeLessThan(5);
  }

  @ParameterizedTest
  @CsvSource({
    "https://mes/e, https://MES:443/e?p=2, true",
    "https://mes:443/e, https://mes/e?p=2, true",
    "http://mes/e, http://mes:80/e, true",
    "http://mes/e, http://mes:443/e, false",
    "https://mes/e, http://mes:443/e, false",
    "https://mes/e, https://mes:4430/e, false",
    "http://mes_1/e, http://mes_2/e, false"
  })
  void aLinkMaySpellOutTheUsualPort(URI page, URI link, boolean same) {
    assertThat(HttpQuery.server(page).equalsIgnoreCase(HttpQuery.server(link))).isEqualTo(same);
  }

  @Test
  void aFieldThatOtherEntriesHaveIsEmptyInOneThatLeavesItOut() throws IOException {
    compare = "";
    handler =
        exchange ->
            answer(
                exchange,
                200,
                "{'items':[{'action_id':'%1$s'},{'action_id':'%1$s','torque':5}]}"
                    .formatted(IDS.get(0)));

    assertThat(lookUp(MANY, 1))
        .extracting(entry -> entry.values().toString())
        .containsExactly("{torque=null}", "{torque=5}");
  }
}

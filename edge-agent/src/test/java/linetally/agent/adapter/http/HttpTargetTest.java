package linetally.agent.adapter.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import linetally.agent.Events;
import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Target;
import linetally.agent.event.Fields;
import linetally.agent.rules.SendResult;
import linetally.agent.support.Async;
import linetally.agent.support.settings.BadSetting;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** Against a server that counts every request which reaches its socket. */
class HttpTargetTest {
  @TempDir Path folder;
  private final ServerSocket server = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
  private final List<String> requests = new CopyOnWriteArrayList<>();

  /** An empty answer closes the connection. */
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

  private Target target;

  HttpTargetTest() throws IOException {
    Async.daemon("server", this::serve).start();
  }

  private void serve() {
    while (!server.isClosed()) {
      try (Socket socket = server.accept()) {
        InputStream in = socket.getInputStream();
        StringBuilder head = new StringBuilder();
        for (int next = in.read(); next >= 0; next = in.read()) {
          if (head.append((char) next).toString().endsWith("\r\n\r\n")) {
            int length =
                Integer.parseInt(
                    head.toString().replaceFirst("(?s).*Content-Length: (\\d+).*", "$1"));
            requests.add(head + new String(in.readNBytes(length), UTF_8));
            head.setLength(0);
            String answer = requireNonNullElse(answers.poll(), answer(200, ""));
            if (answer.isEmpty()) {
              break;
            }
            socket.getOutputStream().write(answer.getBytes(UTF_8));
          }
        }
      } catch (IOException e) {
        LoggerFactory.getLogger(HttpTargetTest.class).debug("A connection ended", e);
      }
    }
  }

  private static String answer(int status, String body) {
    return "HTTP/1.1 %d X\r\nLocation: /other\r\nRetry-After: 0\r\nWWW-Authenticate: Basic realm=x\r\nContent-Length: %d\r\n\r\n%s"
        .formatted(status, body.length(), body);
  }

  @AfterEach
  void stop() throws IOException {
    if (target != null) {
      target.close();
    }
    server.close();
  }

  private void open(String settings) throws IOException {
    HttpService service =
        HttpService.read(
            "api",
            Events.section(
                folder,
                "url: http://127.0.0.1:"
                    + server.getLocalPort()
                    + "/api\nuser: u\npassword: ${SECRET}"));
    target =
        HttpTarget.Settings.read(service, Events.section(folder, settings))
            .open("erp", 1_000, new SharedConnections());
  }

  @Test
  void oneEntryConfirmsOnlyOneEvent() throws IOException {
    open("path: /a\nentry-id: /id");
    answers.addAll(Collections.nCopies(3, answer(200, "{\"id\":7}")));

    assertThat(
            List.of(
                send(Events.part(1).event().fields()),
                send(Events.part(2).event().fields()),
                send(Events.part(1).event().fields())))
        .extracting(SendResult::entryId)
        .containsExactly("7", null, "7");
  }

  private SendResult send(Fields event) {
    var up =
        (ConnectionState.Up)
            await()
                .pollInterval(Duration.ofMillis(5))
                .until(target::state, ConnectionState.Up.class::isInstance);
    return up.send(List.of(event.event())).get(0).join();
  }

  @ParameterizedTest
  @CsvSource({
    "post, 0",
    "put, 0",
    "post, 301",
    "put, 302",
    "post, 303",
    "post, 307",
    "put, 308",
    "post, 401",
    "put, 408",
    "post, 429",
    "put, 500",
    "put, 503"
  })
  void nothingMakesItRepeatOrRedirectARequest(String method, int status) throws IOException {
    open("path: /a\nmethod: " + method);
    answers.addAll(List.of(answer(200, ""), status == 0 ? "" : answer(status, "")));
    // The second goes on a kept connection, where other clients try again by themselves.
    assertThat(IntStream.range(0, 3).mapToObj(number -> send(Events.part(number)).kind()))
        .containsExactly(
            SendResult.Kind.ACCEPTED, SendResult.Kind.UNKNOWN, SendResult.Kind.ACCEPTED);
    assertThat(requests)
        .hasSize(3)
        .allMatch(request -> request.startsWith(method.toUpperCase(Locale.ROOT) + " /api/a "));
    for (int number = 0; number < 3; number++) {
      assertThat(requests.get(number))
          .contains("Idempotency-Key: " + Events.part(number).event().actionId() + "\r\n");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "422, EVENT_REJECTED",
    "403, ROUTE_REJECTED",
    "404, ROUTE_REJECTED",
    "503, ROUTE_REJECTED",
    "400, UNKNOWN",
    "409, UNKNOWN"
  })
  void onlyAListedStatusMeansNoEffect(int status, SendResult.Kind kind) throws IOException {
    open("path: /a\nno-effect: [403, 404, 422, 503]");
    answers.add(answer(status, "the order\r\nis closed"));
    assertThat(send(Events.part(1)))
        .isEqualTo(
            new SendResult(
                kind, "The service answered with status " + status + ": the order is closed"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "201|{\"d\":{\"id\":17}}|17",
        "200|{\"d\":{\"id\":\"x\"}}|x",
        "200|{\"d\":{\"id\":null}}|",
        "200|<html>Sign in|",
        "202|{\"d\":{\"id\":17}}|"
      })
  void onlyAnAnswerThatNamesTheStoredEntryGivesOne(int status, String body, String entry)
      throws IOException {
    open("path: /a\nentry-id: /d/id");
    answers.add(answer(status, body));
    assertThat(send(Events.part(1)).entryId()).isEqualTo(entry);
  }

  @Test
  void anAnswerThatNeverEndsIsUnknownAtTheDeadline() throws IOException {
    open("path: /a");
    answers.add("HTTP/1.1 200 OK\r\nX: ");
    assertThat(send(Events.part(1)).kind()).isEqualTo(SendResult.Kind.UNKNOWN);
    assertThat(requests).hasSize(1);
  }

  @Test
  void aValueStaysInItsPlace() throws IOException {
    open(
        "path: /parts/{data.s}?line={source}\n"
            + "headers: {X-Part: 'p {data.s}'}\n"
            + "body: {s: '{data.s}'}");
    send(
        Events.read(
            "{'source':'a&b=c','id':'1','type':'t','data':{'s':'../x?y#ä%\\r\\nEvil: 1'}}"));
    assertThat(requests)
        .singleElement()
        .asString()
        .startsWith(
            "POST /api/parts/..%2Fx%3Fy%23%C3%A4%25%0D%0AEvil%3A%201?line=a%26b%3Dc HTTP/1.1")
        .contains("X-Part: p ../x?y#%C3%A4%25%0D%0AEvil: 1\r\n")
        .endsWith("{\"s\":\"../x?y#ä%\\r\\nEvil: 1\"}");
    for (String value : List.of("..", "x".repeat(2_001))) {
      assertThat(
              send(Events.read("{'source':'a','id':'2','type':'t','data':{'s':'" + value + "'}}"))
                  .kind())
          .isEqualTo(SendResult.Kind.EVENT_REJECTED);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "path: a",
        "path: /a b",
        "path: /a\nno-effect: 200",
        "path: /a\nheaders: {Idempotency-Key: x}",
        "path: /a\nheaders: {'a b': x}",
        "path: /a\nmethod: get"
      })
  void wrongSettingsAreRefused(String settings) {
    assertThatThrownBy(() -> open(settings)).isInstanceOf(BadSetting.class);
  }
}

package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.CookieManager;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A browser's tab without the browser: it keeps its cookie, and sends forms. */
final class BrowserTab {
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .cookieHandler(new CookieManager())
          .build();
  private final URI base;
  HttpResponse<String> page;

  BrowserTab(String url) {
    base = URI.create(url);
  }

  private BrowserTab send(HttpRequest.Builder request) {
    page = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    return page.statusCode() == 303
        ? open(page.headers().firstValue("Location").orElseThrow())
        : this;
  }

  BrowserTab open(String path) {
    return send(HttpRequest.newBuilder(base.resolve(path)));
  }

  byte[] download(String path) {
    return client
        .sendAsync(
            HttpRequest.newBuilder(base.resolve(path)).build(),
            HttpResponse.BodyHandlers.ofByteArray())
        .join()
        .body();
  }

  /** The first match's group in the page, with its entities read. */
  String find(String pattern) {
    return Pattern.compile(pattern)
        .matcher(page.body())
        .results()
        .map(match -> match.group(1).replace("&amp;", "&"))
        .findFirst()
        .orElseThrow(() -> new AssertionError(pattern + " is not in " + page.body()));
  }

  /**
   * Sends the page's hidden fields and these, as names and values in turn, to the page's own
   * address.
   */
  BrowserTab submit(String... fields) {
    return submitTo(page.uri().toString(), fields);
  }

  BrowserTab submitTo(String path, String... fields) {
    Map<String, String> form = new HashMap<>();
    Pattern.compile("type=\"hidden\" name=\"(csrf|clock|evidence)\" value=\"([^\"]*)\"")
        .matcher(page.body())
        .results()
        .forEach(field -> form.put(field.group(1), field.group(2)));
    for (int i = 0; i < fields.length; i += 2) {
      form.put(fields[i], fields[i + 1]);
    }
    return send(
        HttpRequest.newBuilder(base.resolve(path))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    form.entrySet().stream()
                        .map(
                            field ->
                                field.getKey() + "=" + URLEncoder.encode(field.getValue(), UTF_8))
                        .collect(Collectors.joining("&")))));
  }

  String token() {
    return find("name=\"csrf\" value=\"(\\w+)\"");
  }

  BrowserTab upload(String token, String csv) {
    String part = "--b\r\nContent-Disposition: form-data; name=%s\r\n\r\n%s\r\n";
    return send(
        HttpRequest.newBuilder(base.resolve("/files"))
            .header("Content-Type", "multipart/form-data; boundary=b")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    part.formatted("csrf", token)
                        + part.formatted("file; filename=cases.csv", csv)
                        + "--b--\r\n")));
  }

  BrowserTab signIn(String name) {
    return open("/sign-in").submit("name", name, "password", name + name);
  }

  int status() {
    return page.statusCode();
  }

  String html() {
    return page.body();
  }
}

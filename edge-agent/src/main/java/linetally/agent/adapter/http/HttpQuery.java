package linetally.agent.adapter.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.net.PercentEscaper;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.rules.StoreEntry;
import linetally.agent.rules.StoreFault;
import linetally.agent.spi.StoreQuery;
import linetally.agent.support.Failures;
import linetally.agent.support.Memory;
import org.apache.commons.io.input.ProxyInputStream;

/** Looks entries up by a GET, and follows its pages. */
public final class HttpQuery implements StoreQuery {
  static final List<String> KEYS =
      List.of(
          "path",
          "range-path",
          "entries",
          "fields",
          "next",
          "total",
          "not-found",
          "compare",
          "key",
          "clock-skew");
  private static final int MAX_ANSWER_BYTES = 4 * 1024 * 1024;
  private static final int MAX_PAGES = 200;

  /** An answer is read this far before memory is set aside for it. */
  private static final int FIRST_BYTES = 64 * 1024;

  /** The heap for an answer at both its limits. */
  private static final long LARGEST_TREE = 24L * 1024 * 1024;

  /** IIS refuses a query of more than 2,048 bytes. */
  private static final int MAX_URL = 2_000;

  private static final Pattern NEXT_LINK = Pattern.compile("<([^>]*)>[^<]*\\brel=\"?next\\b");

  /** It bounds the tree, and has room for an entry that is the largest event. */
  private static final JsonFactory BOUNDED =
      JsonFactory.builder()
          .streamReadConstraints(StreamReadConstraints.builder().maxTokenCount(300_000).build())
          .build();

  private final HttpLookupSettings settings;
  private final HttpService service;
  private final int timeout;
  private final Set<HttpURLConnection> underWay = ConcurrentHashMap.newKeySet();
  private volatile boolean givesFields = true;

  HttpQuery(HttpLookupSettings settings, long timeout) {
    this.settings = settings;
    this.service = settings.service();
    this.timeout = Ints.saturatedCast(timeout);
  }

  @Override
  public boolean mayCut() {
    return true;
  }

  /** Java keeps five connections to a server open. */
  @Override
  public int atOnce() {
    return 4;
  }

  @Override
  public int batchSize() {
    int room = MAX_URL - service.base().length() - settings.path().fill(name -> "").length();
    return settings.takesMany() ? Ints.constrainToRange(room / (26 + 1), 1, 100) : 1;
  }

  @Override
  public boolean givesFields() {
    return givesFields;
  }

  @Override
  public List<StoreEntry> entries(List<ActionId> actionIds, Instant since) {
    // Action ids are letters and digits, which need no escaping.
    String ids = actionIds.stream().map(ActionId::text).collect(Collectors.joining(","));
    return read(settings.path().fill(name -> ids), false);
  }

  /** Dots are escaped too, so that no value can be a step up the path. */
  @Override
  public List<StoreEntry> withKey(Map<String, String> values) {
    PercentEscaper escaper = new PercentEscaper("-_", false);
    return read(
        settings.path().fill(name -> escaper.escape(requireNonNull(values.get(name)))), false);
  }

  @Override
  public boolean readsRanges() {
    return settings.rangePath() != null;
  }

  @Override
  public List<StoreEntry> between(Instant from, Instant to) {
    return read(
        requireNonNull(settings.rangePath())
            .fill(name -> (name.equals("from") ? from : to).toString()),
        true);
  }

  private List<StoreEntry> read(String filled, boolean range) {
    List<StoreEntry> all = new ArrayList<>();
    URI url = URI.create(service.base() + filled);
    try {
      for (int count = 0; count < MAX_PAGES; count++) {
        HttpURLConnection response = request(url);
        Page page;
        try {
          page = page(response, range, count == 0);
        } finally {
          underWay.remove(response);
        }
        all.addAll(page.entries());
        if (all.size() > MAX_ENTRIES) {
          throw StoreFault.tooLarge(MAX_ENTRIES + " entries");
        }
        if (page.next().isEmpty()) {
          page.checkTotal().accept(all.size());
          if (!all.isEmpty() && !range) {
            givesFields = !all.get(0).values().isEmpty();
          }
          return all;
        }
        url = onSameServer(url, page.next().get());
      }
      throw StoreFault.tooLarge(MAX_PAGES + " pages");
    } catch (SocketTimeoutException e) {
      throw StoreFault.unanswered(timeout);
    } catch (IOException e) {
      throw new StoreFault("connection " + service.name() + ": " + Failures.describe(e));
    }
  }

  private HttpURLConnection request(URI url) throws IOException {
    HttpURLConnection request = service.open(url, timeout);
    request.setRequestProperty("Accept", "application/json");
    request.setRequestProperty("Cache-Control", "no-cache");
    if (service.authorization() != null) {
      request.setRequestProperty("Authorization", service.authorization().value());
    }
    underWay.add(request);
    return request;
  }

  /**
   * What is kept of one answer.
   *
   * @param checkTotal is given the number of entries on all pages
   */
  private record Page(List<StoreEntry> entries, Optional<String> next, IntConsumer checkTotal) {}

  private Page page(HttpURLConnection response, boolean range, boolean first) throws IOException {
    try (InputStream in = body(response);
        Memory.Account held = Memory.PROCESS.account(Memory.Use.ANSWERS)) {
      byte[] start = in.readNBytes(FIRST_BYTES);
      if (response.getResponseCode() == settings.notFound() && first && !range) {
        return new Page(List.of(), Optional.empty(), total -> {});
      }
      if (start.length == FIRST_BYTES) {
        long declared = response.getContentLengthLong();
        held.add(declared < 0 ? MAX_ANSWER_BYTES : Math.min(declared, MAX_ANSWER_BYTES));
      }
      byte[] body = Bytes.concat(start, in.readNBytes(MAX_ANSWER_BYTES + 1 - start.length));
      if (body.length > MAX_ANSWER_BYTES) {
        throw StoreFault.tooLarge("4 MiB");
      }
      return Memory.PROCESS.during(
          Math.min(LARGEST_TREE, Json.treeSize(body.length)),
          () -> {
            JsonNode json = json(response, body);
            List<StoreEntry> entries = settings.pages().entries(json, range);
            var link = NEXT_LINK.matcher(links(response));
            return new Page(
                entries,
                link.find() ? Optional.of(link.group(1)) : settings.pages().next(json),
                settings.pages().totalCheck(json));
          });
    }
  }

  private InputStream body(HttpURLConnection response) throws IOException {
    InputStream stream =
        response.getResponseCode() < 400 ? response.getInputStream() : response.getErrorStream();
    return new ProxyInputStream(requireNonNullElse(stream, InputStream.nullInputStream())) {
      @Override
      protected void beforeRead(int length) throws IOException {
        // Disconnecting waits for the reader, so it cannot end an answer that trickles.
        if (!underWay.contains(response)) {
          throw new IOException("the lookup was given up");
        }
      }
    };
  }

  private static String links(HttpURLConnection response) {
    return response.getHeaderFields().entrySet().stream()
        .filter(header -> "Link".equalsIgnoreCase(header.getKey()))
        .flatMap(header -> header.getValue().stream())
        .collect(Collectors.joining(","));
  }

  private JsonNode json(HttpURLConnection response, byte[] body) throws IOException {
    if (response.getResponseCode() != 200) {
      throw new StoreFault(
          "connection %s answered with status %d"
              .formatted(service.name(), response.getResponseCode()));
    }
    try (JsonParser parser = BOUNDED.createParser(body)) {
      return requireNonNullElse(Json.MAPPER.<JsonNode>readTree(parser), MissingNode.getInstance());
    } catch (StreamConstraintsException e) {
      throw StoreFault.tooLarge("300,000 JSON tokens");
    } catch (IOException e) {
      throw new StoreFault(
          "the answer is not whole JSON; its type is %s, so it may be a login page or cut short"
              .formatted(requireNonNullElse(response.getContentType(), "not given")));
    }
  }

  /** The credentials go with every request, so a link may not lead elsewhere. */
  private static URI onSameServer(URI page, String link) {
    URI next = link.startsWith("?") ? page.resolve(page.getRawPath() + link) : page.resolve(link);
    if (!server(page).equalsIgnoreCase(server(next))) {
      throw new StoreFault("the link to the next page leads to another server");
    }
    return next;
  }

  static String server(URI url) {
    String usualPort = "https".equalsIgnoreCase(url.getScheme()) ? ":443$" : ":80$";
    return url.getScheme()
        + "://"
        + String.valueOf(url.getRawAuthority()).replaceFirst(usualPort, "");
  }

  @Override
  public void abort() {
    List<HttpURLConnection> all = List.copyOf(underWay);
    all.forEach(underWay::remove);
    all.forEach(HttpURLConnection::disconnect);
  }
}

package linetally.agent.adapter.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.net.PercentEscaper;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import linetally.agent.adapter.spi.StoreFault;
import linetally.agent.adapter.spi.StoreQuery;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.rules.StoreEntry;
import linetally.agent.support.Failures;
import linetally.agent.support.Memory;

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
  private final RetryAfter retryAfter = new RetryAfter();
  private final Set<HttpLink> underWay = ConcurrentHashMap.newKeySet();
  private final Deque<HttpLink> idle = new ConcurrentLinkedDeque<>();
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
        Page page = get(url, range, count == 0);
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

  private Page get(URI url, boolean range, boolean first) throws IOException {
    HttpLink link =
        requireNonNullElseGet(idle.poll(), () -> new HttpLink(service, timeout, retryAfter));
    String path = url.getRawPath() + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery());
    underWay.add(link);
    try {
      link.connect();
      return link.exchange(
          RequestTemplate.Request.withoutBody("GET", path, Map.of("Cache-Control", "no-cache")),
          path,
          answer -> page(answer, range, first));
    } finally {
      if (underWay.remove(link)) {
        idle.push(link);
      }
    }
  }

  /**
   * What is kept of one answer.
   *
   * @param checkTotal is given the number of entries on all pages
   */
  private record Page(List<StoreEntry> entries, Optional<String> next, IntConsumer checkTotal) {}

  private Page page(HttpLink.Answer response, boolean range, boolean first) throws IOException {
    InputStream in = response.body();
    try (Memory.Account held = Memory.PROCESS.account(Memory.Use.ANSWERS)) {
      byte[] start = in.readNBytes(FIRST_BYTES);
      if (response.status() == settings.notFound() && first && !range) {
        return new Page(List.of(), Optional.empty(), total -> {});
      }
      if (start.length == FIRST_BYTES) {
        long declared = requireNonNullElse(Longs.tryParse(response.header("Content-Length")), -1L);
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
            var link = NEXT_LINK.matcher(response.header("Link"));
            return new Page(
                entries,
                link.find() ? Optional.of(link.group(1)) : settings.pages().next(json),
                settings.pages().totalCheck(json));
          });
    }
  }

  private JsonNode json(HttpLink.Answer response, byte[] body) {
    if (response.status() != 200) {
      throw new StoreFault(
          "connection %s answered with status %d".formatted(service.name(), response.status()));
    }
    try (JsonParser parser = BOUNDED.createParser(body)) {
      return requireNonNullElse(Json.MAPPER.<JsonNode>readTree(parser), MissingNode.getInstance());
    } catch (StreamConstraintsException e) {
      throw StoreFault.tooLarge("300,000 JSON tokens");
    } catch (IOException e) {
      throw new StoreFault(
          "the answer is not whole JSON; its type is %s, so it may be a login page or cut short"
              .formatted(
                  response.header("Content-Type").isEmpty()
                      ? "not given"
                      : response.header("Content-Type")));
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
    List<HttpLink> all = List.copyOf(underWay);
    all.forEach(underWay::remove);
    all.forEach(HttpLink::abort);
  }

  @Override
  public void close() {
    idle.forEach(HttpLink::close);
  }
}

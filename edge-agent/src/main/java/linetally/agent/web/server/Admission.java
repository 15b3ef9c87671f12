package linetally.agent.web.server;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import linetally.agent.event.Json;
import linetally.agent.support.Memory;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * Gives a request a thread only when its body is whole, and keeps some threads free. So neither
 * slow senders nor a busy ledger keep {@code /healthz} from answering. It runs on the thread that
 * reads the sockets, and never waits.
 */
final class Admission extends Handler.Wrapper {
  static final int MAX_SERVED = 48;
  static final int MAX_OPEN = 512;
  private static final int USUAL_BODY = 64 * 1024;

  private final List<Calls> calls;
  private final AtomicInteger open = new AtomicInteger();
  private final Deque<Runnable> waiting = new ArrayDeque<>();
  private int served;

  Admission(List<Calls> calls) {
    this.calls = calls;
  }

  @Override
  public InvocationType getInvocationType() {
    return InvocationType.NON_BLOCKING;
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) {
    String path = Request.getPathInContext(request);
    boolean hasBody = !HttpMethod.GET.is(request.getMethod());
    if (!hasBody && path.equals("/healthz")) {
      getServer().getThreadPool().execute(() -> serve(request, response, done));
      return true;
    }
    if (open.incrementAndGet() > MAX_OPEN) {
      open.decrementAndGet();
      refuse(
          new Problem(
              503,
              "The agent has %d requests open. Nothing was done. Send this one again."
                  .formatted(MAX_OPEN)),
          response,
          done);
      return true;
    }
    Memory.Account account = Memory.PROCESS.account(Memory.Use.REQUESTS);
    Callback callback =
        Callback.from(
            () -> {
              account.close();
              open.decrementAndGet();
            },
            done);
    int limit =
        hasBody ? limit(path, request.getHeaders().get(HttpHeader.AUTHORIZATION)) : Calls.UNREAD;
    if (limit == Calls.UNREAD) {
      inTurn(() -> serve(request, response, callback));
    } else {
      new BodyReader(
              request,
              limit,
              account,
              body -> {
                if (!isTaken(request, path, body, answer -> send(answer, response, callback))) {
                  inTurn(() -> serve(withBody(request, body), response, callback));
                }
              },
              problem -> refuse(problem, response, callback))
          .run();
    }
    return true;
  }

  private boolean isTaken(Request request, String path, ByteBuffer body, Consumer<Answer> reply) {
    return HttpMethod.POST.is(request.getMethod())
        && calls.stream().anyMatch(some -> some.take(path, request.getHeaders()::get, body, reply));
  }

  private int limit(String path, @Nullable String authorization) {
    for (Calls some : calls) {
      OptionalInt limit = some.bodyLimit(path, authorization);
      if (limit.isPresent()) {
        return limit.getAsInt();
      }
    }
    return USUAL_BODY;
  }

  /** A thread that has served one request goes on with the next that waits. */
  private void inTurn(Runnable serving) {
    synchronized (waiting) {
      if (served == MAX_SERVED) {
        waiting.add(serving);
        return;
      }
      served++;
    }
    getServer().getThreadPool().execute(() -> serveFrom(serving));
  }

  private void serveFrom(Runnable first) {
    for (Runnable next = first; next != null; ) {
      next.run();
      synchronized (waiting) {
        next = waiting.poll();
        served -= next == null ? 1 : 0;
      }
    }
  }

  private void serve(Request request, Response response, Callback callback) {
    try {
      if (!super.handle(request, response, callback)) {
        Response.writeError(request, response, callback, 404);
      }
    } catch (Exception | Error e) {
      callback.failed(e);
    }
  }

  private static Request withBody(Request request, ByteBuffer body) {
    request.setAttribute(Calls.BODY, body);
    Content.Source again = Content.Source.from(body.duplicate());
    return new Request.Wrapper(request) {
      @Override
      public Content.Chunk read() {
        return again.read();
      }

      @Override
      public void demand(Runnable onContent) {
        again.demand(onContent);
      }
    };
  }

  private static void refuse(Problem problem, Response response, Callback callback) {
    send(Answer.of(problem), response, callback);
  }

  private static void send(Answer answer, Response response, Callback callback) {
    try {
      response.setStatus(answer.status());
      answer.headers(response.getHeaders()::put);
      response.write(true, ByteBuffer.wrap(Json.bytes(answer.body())), callback);
    } catch (RuntimeException e) {
      callback.failed(e);
    }
  }
}

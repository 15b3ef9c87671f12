package linetally.agent.web.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import io.javalin.http.Context;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import linetally.agent.event.ActionId;
import linetally.agent.event.Json;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.LedgerUsers;
import linetally.agent.operation.audit.Actor;
import linetally.agent.web.server.Answer;
import linetally.agent.web.server.Calls;
import linetally.agent.web.server.Problem;
import org.slf4j.LoggerFactory;

/** One request of a known user, and its answer. */
public record ApiRequest(Context http, LedgerUsers.User user) {

  static void answer(Context context, int status, JsonNode body) {
    new Answer(status, body).headers(context::header);
    context.status(status).result(Json.bytes(body));
  }

  static void metrics(Context context, String text) {
    context.contentType("text/plain; version=0.0.4; charset=utf-8").result(text);
  }

  public void answer(int status, JsonNode body) {
    answer(http, status, body);
  }

  /** Long work, which reports its progress. */
  interface Work {
    JsonNode run(Consumer<String> progress) throws IOException;
  }

  /** Answers with lines of JSON: progress, and last the result or a problem. */
  void work(Work work) {
    try {
      PrintStream lines =
          new PrintStream(
              http.contentType("application/jsonl").res().getOutputStream(), true, UTF_8);
      JsonNode last;
      try {
        JsonNode result = work.run(text -> lines.println(Json.object().put("progress", text)));
        last = Json.object().set("result", result);
      } catch (Problem e) {
        last = e.document();
      } catch (IOException | LedgerFault e) {
        last = new Problem(503, String.valueOf(e.getMessage())).document();
      }
      lines.println(last);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Answers with the lines that the writer gives. */
  void lines(Consumer<Consumer<byte[]>> writer) {
    try {
      OutputStream out =
          new BufferedOutputStream(
              http.contentType("application/jsonl").res().getOutputStream(), 64 * 1024);
      Consumer<byte[]> lines =
          line -> {
            try {
              out.write(line);
              out.write('\n');
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          };
      try {
        writer.accept(lines);
      } catch (LedgerFault e) {
        lines.accept(Json.bytes(Json.object().put("kind", "fault").put("detail", e.getMessage())));
      }
      out.flush();
    } catch (IOException | UncheckedIOException e) {
      LoggerFactory.getLogger(ApiRequest.class).debug("The reader has gone", e);
    }
  }

  /** The user's name. The command line, which all uses one token, says whose command it is. */
  String login() {
    String given = http.header("X-Login");
    return user.role() == LedgerUsers.Role.OWNER && given != null
        ? Ascii.truncate(URLDecoder.decode(given, UTF_8), 200, "")
        : user.name();
  }

  Actor actor() {
    return Actor.of(login());
  }

  ByteBuffer body() {
    return requireNonNullElse(http.attribute(Calls.BODY), ByteBuffer.allocate(0));
  }

  /** The body of a call that takes one small JSON object. */
  public JsonNode json() {
    try {
      return Json.MAPPER.readTree(body().array(), 0, body().limit());
    } catch (IOException e) {
      throw new Problem(400, "The body is not valid JSON.");
    }
  }

  /** A parameter, or nothing. */
  String text(String parameter) {
    return requireNonNullElse(http.queryParam(parameter), "");
  }

  long number(String parameter, long fallback, long least, long most) {
    String text = http.queryParam(parameter);
    if (text == null) {
      return fallback;
    }
    Long value = Longs.tryParse(text);
    if (value == null || value < least || value > most) {
      throw new Problem(
          400,
          "The parameter %s must be a whole number from %d to %d."
              .formatted(parameter, least, most));
    }
    return value;
  }

  ActionId actionId() {
    String hint =
        "That is not an action id, which has 26 letters and digits. To search by a producer's id or"
            + " a serial, use find.";
    return ActionId.parse(http.pathParam("action_id")).orElseThrow(() -> new Problem(404, hint));
  }
}

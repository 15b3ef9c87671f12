package linetally.agent.web.server;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.HttpStatus;
import linetally.agent.event.BadEvent;
import linetally.agent.event.Json;

/** A request that is refused. It is answered as an RFC 9457 problem document. */
public final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  public Problem(int status, String detail) {
    super(detail, null, false, false);
    this.status = status;
  }

  public static Problem of(BadEvent.Kind kind, String detail) {
    return new Problem(
        switch (kind) {
          case MALFORMED -> 400;
          case TOO_LARGE -> 413;
          case UNFIT -> 422;
        },
        detail);
  }

  public int status() {
    return status;
  }

  public ObjectNode document() {
    return Json.object()
        .put("status", status)
        .put("type", "about:blank")
        .put("title", HttpStatus.forStatus(status).getMessage())
        .put("detail", getMessage());
  }
}

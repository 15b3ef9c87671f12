package linetally.agent.web.server;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.BiConsumer;

/** A JSON answer to a request. */
public record Answer(int status, JsonNode body) {
  /** In seconds, for status 503. */
  private static final String RETRY_AFTER = "2";

  public static Answer of(Problem problem) {
    return new Answer(problem.status(), problem.document());
  }

  /** Gives each of its headers to the response. */
  public void headers(BiConsumer<String, String> header) {
    header.accept("Content-Type", status >= 400 ? "application/problem+json" : "application/json");
    header.accept("X-Content-Type-Options", "nosniff");
    if (status == 503) {
      header.accept("Retry-After", RETRY_AFTER);
    }
    if (status == 401) {
      header.accept("WWW-Authenticate", "Bearer");
    }
  }
}

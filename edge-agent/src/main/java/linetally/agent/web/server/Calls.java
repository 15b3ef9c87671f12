package linetally.agent.web.server;

import io.javalin.config.RoutesConfig;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Something that answers requests. */
public interface Calls {
  /** The name of a request's attribute that has its body, as a ByteBuffer. */
  String BODY = "linetally.body";

  /** The body is not read beforehand. The call refuses the request, or reads it as a stream. */
  int UNREAD = -1;

  void route(RoutesConfig routes);

  /**
   * How many bytes a request's body may have, if that is not the usual 64 KiB. It must not wait.
   */
  default OptionalInt bodyLimit(String path, @Nullable String authorization) {
    return OptionalInt.empty();
  }
}

package linetally.agent.web.server;

import io.javalin.config.RoutesConfig;
import java.nio.ByteBuffer;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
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

  /**
   * Offers a POST whose body has been read, before it gets a thread. It must not wait.
   *
   * @param header gives a header's value
   * @param reply to be called once, on any thread, if the request is taken
   * @return whether it is taken
   */
  default boolean take(
      String path,
      Function<String, @Nullable String> header,
      ByteBuffer body,
      Consumer<Answer> reply) {
    return false;
  }
}

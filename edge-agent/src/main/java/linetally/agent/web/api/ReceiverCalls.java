package linetally.agent.web.api;

import static java.util.Objects.requireNonNull;

import io.javalin.config.RoutesConfig;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import linetally.agent.auth.Users;
import linetally.agent.event.Json;
import linetally.agent.settings.Secret;
import linetally.agent.web.server.Listener;
import linetally.agent.web.server.Problem;
import org.jspecify.annotations.Nullable;

/**
 * The receiver's health and metrics.
 *
 * @param faults by end: what is wrong with it, or nothing
 * @param token what the metrics need, if anything
 */
public record ReceiverCalls(
    Map<String, Supplier<String>> faults, Supplier<String> metrics, @Nullable Secret token)
    implements Listener.Calls {
  @Override
  public void route(RoutesConfig routes) {
    routes.get(
        "/healthz",
        context -> {
          List<String> down =
              faults.keySet().stream()
                  .filter(end -> !requireNonNull(faults.get(end)).get().isEmpty())
                  .toList();
          ApiRequest.answer(
              context,
              down.isEmpty() ? 200 : 503,
              down.isEmpty()
                  ? Json.object().put("status", "ok")
                  : new Problem(
                          503,
                          "The "
                              + String.join(" and the ", down)
                              + " cannot be used. The log says why.")
                      .document());
        });
    routes.get(
        "/metrics",
        context -> {
          if (token == null
              || Users.hash("Bearer " + token.value().strip())
                  .equals(Users.hash(String.valueOf(context.header("Authorization"))))) {
            ApiRequest.metrics(context, metrics.get());
          } else {
            ApiRequest.answer(
                context,
                401,
                new Problem(401, "Send the receiver's token as \"Authorization: Bearer TOKEN\".")
                    .document());
          }
        });
  }
}

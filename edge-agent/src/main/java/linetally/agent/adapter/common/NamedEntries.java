package linetally.agent.adapter.common;

import com.google.common.cache.CacheBuilder;
import java.util.Map;
import linetally.agent.event.ActionId;
import linetally.agent.rules.SendResult;

/** The entries that a target's latest answers have named. A refusal often repeats the last id. */
public final class NamedEntries {
  private final Map<String, ActionId> named =
      CacheBuilder.newBuilder().maximumSize(10_000).<String, ActionId>build().asMap();

  /** The result, without its entry if that is another event's. */
  public SendResult own(ActionId actionId, SendResult result) {
    ActionId other =
        result.entryId() == null ? null : named.putIfAbsent(result.entryId(), actionId);
    return other == null || other.equals(actionId)
        ? result
        : SendResult.accepted(
            "The answer names entry %s, which is that of event %s. So this one may not be booked."
                .formatted(result.entryId(), other));
  }
}

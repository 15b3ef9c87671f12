package linetally.agent.check;

import linetally.agent.rules.Policy;
import linetally.agent.support.Words;

/** What a route's policy comes to, in one line. */
public final class PolicySummary {
  private PolicySummary() {}

  public static String of(Policy policy, boolean replyNamesEntry) {
    if (policy.endsAtTarget()) {
      return "It confirms nothing, and ends as delivered when the target acknowledges; a person"
          + " gets what is rejected"
          + (policy.deduplicatesForever() ? "." : ", and every send whose reply is lost.");
    }
    String proves =
        "It proves that an entry is there by "
            + (!policy.hasStore()
                ? "the target's reply"
                : replyNamesEntry ? "the target's reply or the store" : "the store")
            + switch (policy.confidence()) {
              case ORDERED -> ", and that it is not by the order of the path";
              case BOUNDED -> ", and that it is not after " + Words.duration(policy.syncDelay());
              case NONE, NOT_WANTED, PRESENCE -> ", and never that it is not";
            };
    String resends =
        policy.deduplicatesForever()
            ? "resends what is unseen, since the receiver deduplicates"
            : policy.deduplicates() > 0
                ? "resends within "
                    + Words.duration(policy.deduplicates() / 2)
                    + " and never across a restart"
                : policy.provesAbsence() ? "resends on that proof" : "never resends by itself";
    String unseen =
        policy.deduplicatesForever()
            ? "what is unseen after " + policy.maxAttempts() + " attempts"
            : policy.resends()
                ? "what is unseen and may not be resent"
                : policy.hasStore()
                    ? "every send that is unseen after " + Words.duration(policy.reviewAfter())
                    : "every send whose reply is lost";
    return "%s; it %s; a person gets %s, and what is %s."
        .formatted(
            proves,
            resends,
            unseen,
            policy.hasStore() ? "rejected, doubled, different or gone" : "rejected");
  }
}

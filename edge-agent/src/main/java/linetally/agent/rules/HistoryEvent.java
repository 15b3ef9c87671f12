package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import org.jspecify.annotations.Nullable;

/** One thing that happened to a delivery. These records are the stored form of its history. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
public sealed interface HistoryEvent {
  /**
   * The event must not simply be sent. It is a case from the start or, for {@link Reason#OVERLAP},
   * if the store has it before it is sent.
   */
  @JsonTypeName("held")
  record Held(Reason reason, String detail, @Nullable String incident, @Nullable ReasonDetail cause)
      implements HistoryEvent {
    public Held {
      detail = SendResult.shortened(detail);
    }

    public static Held bySource(Reason reason, String detail, @Nullable String incident) {
      return new Held(reason, detail, incident, ReasonDetail.of(ReasonDetail.Code.SOURCE));
    }
  }

  /**
   * An attempt was committed. Its bytes leave only afterwards.
   *
   * @param send its place among all sends of the route
   * @param destination a digest of the target's settings, which fix the bytes and where they go
   * @param anchor the action id of an entry that the store had shown before this attempt
   * @param withToken whether it has spent the token of the {@link RepeatRule}
   * @param watched whether it may repeat a lost ledger's send, which could still arrive
   */
  @JsonTypeName("started")
  record AttemptStarted(
      long send,
      String destination,
      @Nullable String anchor,
      Permission permission,
      @JsonProperty("probe") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean withToken,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean watched)
      implements HistoryEvent {}

  /** The attempt ended, and no more of its bytes can leave this PC. */
  @JsonTypeName("ended")
  record AttemptEnded(@JsonProperty("outcome") SendResult result) implements HistoryEvent {}

  /**
   * The ledger went back, so the event may have been sent in a past that the ledger has lost.
   *
   * @param anchor an entry that the store had shown before that past
   */
  @JsonTypeName("doubted")
  record PossiblySent(String destination, @Nullable String anchor) implements HistoryEvent {}

  /**
   * The store was asked.
   *
   * @param begun when the lookup began: a slow query answers from that moment
   * @param witness the latest witness that had been seen before it began
   * @param anchored whether a second lookup, begun after this one ended, saw the event's anchor
   */
  @JsonTypeName("looked")
  record LookedUp(
      @JsonProperty("finding") LookupResult result,
      long begun,
      @Nullable Witness witness,
      boolean anchored)
      implements HistoryEvent {}

  /** The entry is gone, as the store's retention or a change of store allows. Watching ends. */
  @JsonTypeName("forgotten")
  record EntryExpired() implements HistoryEvent {}

  /**
   * A person decided a case.
   *
   * @param claimed whether the name was only typed, rather than that of a user who signed in
   * @param entryId the entry that a confirmation rests on, if the person gave it
   * @param evidence the token of what the person saw
   * @param login who was signed in, or owns the file. Earlier formats did not keep it.
   */
  @JsonTypeName("decided")
  record Decided(
      Decision decision,
      String by,
      boolean claimed,
      @JsonProperty("way") Channel channel,
      String note,
      @Nullable String entryId,
      String evidence,
      @Nullable String login)
      implements HistoryEvent {
    /** How a decision came. */
    public enum Channel {
      @JsonProperty("COMMAND")
      COMMAND,
      @JsonProperty("API")
      API,
      @JsonProperty("FILE")
      FILE,
      @JsonProperty("CONSOLE")
      CONSOLE
    }
  }

  /** A person asks for a case, because the store lacks an entry that a person has confirmed. */
  @JsonTypeName("reopened")
  record Reopened(String by) implements HistoryEvent {}

  /**
   * The rules changed the status. The start and the end of an attempt change it by themselves.
   *
   * @param incident for a case, the id of the incident that it comes from
   */
  @JsonTypeName("moved")
  record StatusChanged(DeliveryStatus to, @Nullable String incident) implements HistoryEvent {}
}

package linetally.agent.ledger.derby;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.InflaterInputStream;
import linetally.agent.Events;
import linetally.agent.event.Json;
import linetally.agent.ledger.RouteCheckpoint;
import linetally.agent.operation.incident.Incident;
import linetally.agent.rules.Decision;
import linetally.agent.rules.DeliveryStatus;
import linetally.agent.rules.HistoryEvent;
import linetally.agent.rules.LookupResult;
import linetally.agent.rules.Permission;
import linetally.agent.rules.Reason;
import linetally.agent.rules.ReasonDetail;
import linetally.agent.rules.Rollback;
import linetally.agent.rules.RouteTime;
import linetally.agent.rules.SendResult;
import linetally.agent.rules.State;
import linetally.agent.rules.Witness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Renaming a record's component would change what ledgers hold. This text may not change with it.
 */
class StoredFormTest {
  @Test
  void everyKindOfFactKeepsItsStoredText() throws IOException {
    Map<HistoryEvent, String> facts = new LinkedHashMap<>();
    facts.put(
        new HistoryEvent.AttemptStarted(
            7,
            "abc",
            "ANCHOR",
            new Permission(Permission.Basis.ORDERED, "why", true),
            false,
            false),
        "{'is':'started','send':7,'destination':'abc','anchor':'ANCHOR','permission':{'basis':'ORDERED','evidence':'why','spendsAttempt':true}}");
    facts.put(
        new HistoryEvent.AttemptEnded(new SendResult(SendResult.Kind.ACCEPTED, "Good", "9")),
        "{'is':'ended','outcome':{'kind':'ACCEPTED','detail':'Good','entryId':'9'}}");
    facts.put(new HistoryEvent.PossiblySent("abc", null), "{'is':'doubted','destination':'abc'}");
    facts.put(
        new HistoryEvent.LookedUp(
            new LookupResult(LookupResult.Kind.SEVERAL, 2, List.of("1", "2"), "", null),
            4,
            new Witness("W", 5, 6),
            true),
        "{'is':'looked','finding':{'kind':'SEVERAL','count':2,'entries':['1','2'],'detail':''},'begun':4,'witness':{'actionId':'W','sent':5,'connected':6},'anchored':true}");
    facts.put(
        new HistoryEvent.Decided(
            Decision.CONFIRM,
            "lead",
            true,
            HistoryEvent.Decided.Channel.FILE,
            "why",
            "9",
            "E",
            "root"),
        "{'is':'decided','decision':'CONFIRM','by':'lead','claimed':true,'way':'FILE','note':'why','entryId':'9','evidence':'E','login':'root'}");
    facts.put(
        new HistoryEvent.Held(Reason.CONFLICT, "why", "i-1", null),
        "{'is':'held','reason':'CONFLICT','detail':'why','incident':'i-1'}");
    facts.put(new HistoryEvent.Reopened("lead"), "{'is':'reopened','by':'lead'}");
    facts.put(new HistoryEvent.EntryExpired(), "{'is':'forgotten'}");
    facts.put(
        new HistoryEvent.StatusChanged(
            new DeliveryStatus(State.REVIEW, Reason.NOT_SEEN, DeliveryStatus.Confirmer.STORE),
            "parts-silent-1"),
        "{'is':'moved','incident':'parts-silent-1','to':{'state':'REVIEW','reason':'NOT_SEEN','confirmedBy':'STORE'}}");
    assertThat(facts).hasSameSizeAs(HistoryEvent.class.getPermittedSubclasses());
    for (Map.Entry<HistoryEvent, String> fact : facts.entrySet()) {
      List<StoredForm.Line> lines =
          List.of(new StoredForm.Line(3, new RouteTime(1, 2, 3), fact.getKey()));
      byte[] packed = StoredForm.pack(lines, new Deflater());
      assertThat(
              Json.tree(new InflaterInputStream(new ByteArrayInputStream(packed)).readAllBytes()))
          .isEqualTo(
              Events.json(
                  "[{'offset':3,'at':{'run':1,'millis':2,'wall':3},'fact':"
                      + fact.getValue()
                      + "}]"));
      assertThat(StoredForm.unpack(packed)).isEqualTo(lines);
    }
  }

  @Test
  void progressKeepsItsStoredText() {
    RouteCheckpoint checkpoint =
        new RouteCheckpoint(
            1,
            2,
            3,
            4,
            5,
            6,
            "A",
            true,
            false,
            new Rollback(7, 8, "B"),
            0,
            null,
            null,
            Map.of(State.REVIEW, 9L),
            List.of(new Incident("parts-1", Incident.Kind.SILENT, "m", 10)),
            11);
    JsonNode stored =
        Events.json(
            "{'clock':1,'untouched':2,'active':3,'unrechecked':4,'sends':5,'lastSeenSend':6,'anchor':'A','paused':true,'rollback':{'run':7,'inherited':8,'anchor':'B'},'counts':{'REVIEW':9},'incidents':[{'id':'parts-1','kind':'SILENT','message':'m','since':10}],'incidentCount':11}");
    assertThat(Events.json(StoredForm.write(checkpoint))).isEqualTo(stored);
    assertThat(StoredForm.read(stored.toString(), RouteCheckpoint.class)).isEqualTo(checkpoint);
  }

  @Test
  void aReleasedProbeIsTheSpentToken() {
    ObjectNode stored = (ObjectNode) Events.json(StoredForm.write(RouteCheckpoint.NONE));
    stored.set("probe", Events.json("{'send':7,'time':9}"));

    assertThat(StoredForm.checkpoint(stored.toString()).token()).isEqualTo(7);
  }

  @Test
  void aCauseKeepsItsStoredText() {
    HistoryEvent held =
        new HistoryEvent.Held(
            Reason.SAME_KEY,
            "why",
            null,
            ReasonDetail.of(ReasonDetail.Code.KEY_TAKEN, "k", "", "1", "8"));
    JsonNode stored =
        Events.json(
            "{'is':'held','reason':'SAME_KEY','detail':'why','cause':{'code':'KEY_TAKEN','values':['k','','1','8']}}");
    assertThat(Events.json(StoredForm.write(held))).isEqualTo(stored);
    assertThat(StoredForm.read(stored.toString(), HistoryEvent.class)).isEqualTo(held);
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        State.class,
        Reason.class,
        DeliveryStatus.Confirmer.class,
        SendResult.Kind.class,
        LookupResult.Kind.class,
        Permission.Basis.class,
        Decision.class,
        HistoryEvent.Decided.Channel.class,
        ReasonDetail.Code.class,
        UserTable.Role.class,
        Incident.Kind.class
      })
  void everyStoredConstantHasItsOwnSpelling(Class<?> type) {
    assertThat(type.getFields())
        .allMatch(constant -> constant.isAnnotationPresent(JsonProperty.class));
  }

  @ParameterizedTest
  @CsvSource({"RESTORED, true", "DECLARATION_CONTRADICTED, true", "LEDGER_WENT_BACK, false"})
  void aRouteThatFormat1HadSuspendedIsSuspended(String incident, boolean suspended) {
    String stored =
        Events.json(
                "{'clock':1,'counts':{},'incidents':[{'id':'i','kind':'%s','message':'m','since':1}]}"
                    .formatted(incident))
            .toString();
    assertThat(StoredForm.checkpoint(stored).suspended()).isEqualTo(suspended);
  }
}

package linetally.agent.adapter.common;

import static org.assertj.core.api.Assertions.assertThat;

import linetally.agent.Events;
import linetally.agent.event.ActionId;
import linetally.agent.rules.SendResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BookedWhenTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {'errorCode':'ORDER_CLOSED'}                | true
          {'errorMessage':'no such order'}            | true
          {'result':'FAILED'}                         | true
          {'d':{'state':'REJECTED'}}                  | true
          {'code':500}                                | true
          {'status':'PENDING'}                        | true
          {'Status':-2,'EntryId':7}                   | true
          {'Status':0,'error':null,'errors':[]}       | false
          {'errorCode':0,'status':'created'}          | false
          {'status':'NOK','zip_code':404,'id':7}      | false
          """)
  void withNoSettingAnAnswerMayOnlyRepeatAFailureThatWasSent(String answer, boolean objects) {
    assertThat(
            new BookedWhen(null)
                .objection(
                    Events.json(answer), () -> Events.json("{'data':{'status':'NOK'}}"), () -> "")
                .isPresent())
        .isEqualTo(objects);
  }

  @Test
  void anIdNamesTheEntryOfOneEvent() {
    NamedEntries named = new NamedEntries();
    SendResult seven = new SendResult(SendResult.Kind.ACCEPTED, "", "7");
    ActionId first = ActionId.derive("ulm", "st40", "1");

    assertThat(named.own(first, seven).entryId()).isEqualTo("7");
    assertThat(named.own(ActionId.derive("ulm", "st40", "2"), seven).entryId()).isNull();
    assertThat(named.own(first, seven).entryId()).isEqualTo("7");
    assertThat(EntryId.of("4294967295")).isNull();
  }
}

package linetally.agent.adapter.opcua.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.Unsigned.uint;

import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import linetally.agent.rules.SendResult;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatusesTest {
  private static CallMethodResult result(String code, StatusCode... arguments) {
    StatusCode status =
        LongStream.range(0, 0x9000)
            .mapToObj(high -> new StatusCode(high << 16))
            .filter(known -> Statuses.name(known).equals(code))
            .findFirst()
            .orElseThrow();
    return new CallMethodResult(status, arguments, null, null);
  }

  @ParameterizedTest
  @CsvSource({
    "Good, ACCEPTED",
    "Good_EntryInserted, ACCEPTED",
    "Good_CompletesAsynchronously, ACCEPTED",
    "Good_Clamped, ALTERED",
    "Good_DataIgnored, ALTERED",
    "Good_EntryReplaced, ALTERED",
    "Good_Overload, UNKNOWN",
    "Bad_NodeIdUnknown, ROUTE_REJECTED",
    "Bad_MethodInvalid, ROUTE_REJECTED",
    "Bad_UserAccessDenied, ROUTE_REJECTED",
    "Bad_NotExecutable, ROUTE_REJECTED",
    "Bad_InvalidArgument, UNKNOWN",
    "Bad_OutOfRange, UNKNOWN",
    "Bad_InternalError, UNKNOWN",
    "Bad_Timeout, UNKNOWN",
    "Bad_SessionIdInvalid, UNKNOWN",
    "Uncertain_SubNormal, UNKNOWN"
  })
  void onlyListedCodesOfACallMeanAnything(String code, SendResult.Kind kind) {
    assertThat(new Statuses(null).ofCall(result(code), "m", List.of("a")).kind()).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource({
    "Bad_SessionIdInvalid, ROUTE_REJECTED",
    "Bad_TooManyOperations, ROUTE_REJECTED",
    "Bad_ResponseTooLarge, UNKNOWN",
    "Bad_UserAccessDenied, UNKNOWN",
    "Bad_Shutdown, UNKNOWN"
  })
  void aFaultOfTheWholeRequestCanFollowItsWork(String code, SendResult.Kind kind) {
    assertThat(Statuses.ofRequest(result(code).getStatusCode()).kind()).isEqualTo(kind);
  }

  @Test
  void aBadArgumentIsNamed() {
    assertThat(
            new Statuses(null)
                .ofCall(
                    result(
                        "Bad_InvalidArgument",
                        StatusCode.GOOD,
                        new StatusCode(StatusCodes.Bad_OutOfRange)),
                    "m",
                    List.of("serial", "quantity")))
        .isEqualTo(SendResult.eventRejected("The server rejected quantity: Bad_OutOfRange."));
  }

  @Test
  void aSitesOwnListReplacesTheBuiltInOne() {
    Statuses own = new Statuses(Set.of(Statuses.badCode("badoutofrange")));
    assertThat(own.ofCall(result("Bad_OutOfRange"), "m", List.of()).kind())
        .isEqualTo(SendResult.Kind.EVENT_REJECTED);
    assertThat(own.ofCall(result("Bad_NotExecutable"), "m", List.of()).kind())
        .isEqualTo(SendResult.Kind.UNKNOWN);
  }

  @Test
  void whatAPlcLeavesUnsetNamesNoEntry() {
    assertThat(
            Stream.of(null, "", "  ", "0", 0, -1, false, uint(0), new UUID(0, 0)).map(EntryIds::of))
        .containsOnlyNulls();
    assertThat(Stream.of("A-7 ", 10, uint(7)).map(EntryIds::of)).containsExactly("A-7", "10", "7");
  }
}

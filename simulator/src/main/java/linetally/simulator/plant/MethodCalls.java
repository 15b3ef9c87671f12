package linetally.simulator.plant;

import java.util.Arrays;
import org.eclipse.milo.opcua.sdk.server.methods.InvalidArgumentException;
import org.eclipse.milo.opcua.stack.core.StatusCodes;
import org.eclipse.milo.opcua.stack.core.UaException;
import org.eclipse.milo.opcua.stack.core.types.builtin.StatusCode;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;

/** What a PLC's methods do with the store, and the faults that they can have. */
record MethodCalls(Faults faults, ReferenceStore store, TcpRelay wire) {
  /** The ids of an action id's entries. */
  Variant lookUp(Variant actionId) throws UaException {
    if (faults.isOn(Fault.STORE_DOWN)) {
      throw new UaException(StatusCodes.Bad_ResourceUnavailable);
    }
    return new Variant(
        store.visible(String.valueOf(actionId.getValue())).stream()
            .map(row -> Long.toString(row.entryId()))
            .toArray(String[]::new));
  }

  /** Returns the entry's id, which is empty if nothing was stored. */
  String record(Write write, int arguments) throws UaException {
    if (faults.hit(Fault.BREAK_CONNECTION, write)) {
      wire.breakConnections();
      return "";
    }
    if (faults.hit(Fault.LOSE_REQUEST, write)) {
      wire.muteReplies();
      return "";
    }
    if (faults.hit(Fault.DENY, write)) {
      throw new UaException(StatusCodes.Bad_UserAccessDenied);
    }
    if (faults.hit(Fault.REJECT, write)) {
      StatusCode[] results = new StatusCode[arguments];
      Arrays.fill(results, StatusCode.GOOD);
      results[arguments - 1] = new StatusCode(StatusCodes.Bad_OutOfRange);
      throw new InvalidArgumentException(results);
    }
    if (faults.hit(Fault.DROP, write)) {
      return "";
    }
    faults.strike(Fault.ACT_LATE, write).ifPresent(rule -> Background.pause(rule.delay()));
    long entryId = store.add(write);
    if (faults.hit(Fault.DELIVER_TWICE, write)) {
      store.add(write);
    }
    if (faults.hit(Fault.LOSE_REPLY, write)) {
      wire.muteReplies();
    }
    if (faults.hit(Fault.ACT_THEN_FAIL, write)) {
      throw new UaException(StatusCodes.Bad_InternalError);
    }
    return Long.toString(entryId);
  }
}

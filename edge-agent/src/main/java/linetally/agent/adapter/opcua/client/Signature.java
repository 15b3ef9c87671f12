package linetally.agent.adapter.opcua.client;

import java.util.List;
import org.eclipse.milo.opcua.stack.core.types.builtin.NodeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.Variant;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodRequest;

/** A method as one session knows it. */
public record Signature(
    NodeId object, NodeId method, List<Parameter> inputs, List<Parameter> outputs) {
  /** An argument of the method. */
  public record Parameter(String name, UaType type) {}

  public CallMethodRequest call(Variant... arguments) {
    return new CallMethodRequest(object, method, arguments);
  }
}

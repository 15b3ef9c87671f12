package linetally.simulator.contract;

import java.util.stream.Stream;
import linetally.agent.app.Adapters;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** {@link SqlTargetInterop} has the one type that needs a database. */
@ParameterizedClass
@MethodSource("targets")
class TargetContractIT extends TargetContract {
  static Stream<String> targets() {
    return withBothVersions(types(Adapters.TYPES.targets)).filter(type -> !type.equals("sql"));
  }
}

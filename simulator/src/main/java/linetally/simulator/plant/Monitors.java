package linetally.simulator.plant;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.eclipse.milo.opcua.sdk.server.items.DataItem;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;

/** Gives each subscription every value that its tag takes. */
final class Monitors {
  private record Watch(String tag, UnaryOperator<DataValue> shown) {}

  private final Plc plc;
  private final Map<DataItem, Watch> watches = new ConcurrentHashMap<>();

  Monitors(Plc plc) {
    this.plc = plc;
    plc.onChange(
        (tag, value) ->
            watches.forEach(
                (item, watch) -> {
                  if (watch.tag().equals(tag)) {
                    item.setValue(watch.shown().apply(value));
                  }
                }));
  }

  /** The PLC does not run meanwhile, so that no change comes before the first value. */
  void add(DataItem item, String tag, UnaryOperator<DataValue> shown) {
    synchronized (plc) {
      watches.put(item, new Watch(tag, shown));
      item.setValue(shown.apply(plc.shown(tag)));
    }
  }

  void remove(List<DataItem> items) {
    items.forEach(watches::remove);
  }
}

package linetally.agent.ledger.derby;

import java.util.function.Consumer;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.callback.Context;
import org.flywaydb.core.api.callback.Event;
import org.jspecify.annotations.Nullable;

/** Tells of each migration before it runs, by the number of its format. */
record MigrationProgress(Consumer<String> onStep) implements Callback {
  @Override
  public boolean supports(Event event, @Nullable Context context) {
    return event == Event.BEFORE_EACH_MIGRATE;
  }

  @Override
  public boolean canHandleInTransaction(Event event, Context context) {
    return true;
  }

  @Override
  public String getCallbackName() {
    return "progress";
  }

  @Override
  public void handle(Event event, Context context) {
    onStep.accept(context.getMigrationInfo().getVersion().getVersion());
  }
}

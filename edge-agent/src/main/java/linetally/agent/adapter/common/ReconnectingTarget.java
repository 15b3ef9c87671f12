package linetally.agent.adapter.common;

import linetally.agent.adapter.spi.ConnectionState;
import linetally.agent.adapter.spi.Target;
import org.jspecify.annotations.Nullable;

/** A target with one connection of its own, which it makes again whenever it has ended. */
public abstract class ReconnectingTarget<C extends Reconnector.Connection & ConnectionState.Up>
    implements Target {
  private final Reconnector<C> reconnector = new Reconnector<>(this::connect);

  /** Connects, within a deadline. */
  protected abstract C connect() throws Reconnector.Unreachable;

  /** The live connection, if there is one. */
  protected final @Nullable C connection() {
    return reconnector.connection();
  }

  @Override
  public void connectNow() {
    reconnector.connectNow();
  }

  @Override
  public final ConnectionState state() {
    C connection = connection();
    return connection == null ? reconnector.otherwise() : connection;
  }

  @Override
  public void close() {
    reconnector.close();
  }
}

package linetally.agent.adapter.mqtt;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import linetally.agent.support.Async;

/** Times one client's keep-alive, in either version. Paho's own takes a thread for each client. */
final class PingTimer
    implements org.eclipse.paho.client.mqttv3.MqttPingSender,
        org.eclipse.paho.mqttv5.client.MqttPingSender {
  private Runnable check = () -> {};
  private LongSupplier keepAlive = () -> 0;
  private CompletableFuture<?> next = CompletableFuture.completedFuture(true);
  private boolean running;

  @Override
  public synchronized void init(org.eclipse.paho.client.mqttv3.internal.ClientComms client) {
    check = client::checkForActivity;
    keepAlive = client::getKeepAlive;
  }

  @Override
  public synchronized void init(org.eclipse.paho.mqttv5.client.internal.ClientComms client) {
    check = client::checkForActivity;
    keepAlive = client::getKeepAlive;
  }

  @Override
  public void start() {
    long first;
    synchronized (this) {
      running = true;
      first = keepAlive.getAsLong();
    }
    schedule(first);
  }

  @Override
  public synchronized void schedule(long millis) {
    if (running) {
      next = Async.later(millis, check);
    }
  }

  @Override
  public synchronized void stop() {
    running = false;
    next.cancel(false);
  }
}

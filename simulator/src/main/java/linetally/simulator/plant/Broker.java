package linetally.simulator.plant;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.eclipse.paho.mqttv5.client.MqttClient;
import org.eclipse.paho.mqttv5.client.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * An Artemis MQTT broker, and the consumer that puts every message outside {@code devices/} into
 * the store.
 */
final class Broker implements AutoCloseable {
  private static final AtomicInteger INSTANCES = new AtomicInteger();
  private static final String QUEUE = "consumer";

  /** Past this the broker acknowledges and drops, as real ones do. */
  private static final long MAX_QUEUED_BYTES = 256L * 1024 * 1024;

  private final EmbeddedActiveMQ artemis = new EmbeddedActiveMQ();
  private final Faults faults;
  private final ReferenceStore store;
  private final TcpRelay wire;
  private final ServerLocator locator;
  private final int innerPort;
  private final Set<String> deviceTopics = ConcurrentHashMap.newKeySet();
  private @Nullable MqttClient device;
  private volatile boolean closed;

  Broker(InetSocketAddress address, Faults faults, ReferenceStore store) throws IOException {
    this.faults = faults;
    this.store = store;
    this.wire = new TcpRelay(address, faults, () -> new MqttRelay(faults));
    String inner = "vm://" + INSTANCES.incrementAndGet();
    try {
      Configuration settings =
          new ConfigurationImpl()
              .setPersistenceEnabled(false)
              .setSecurityEnabled(false)
              .setJMXManagementEnabled(false)
              .setCriticalAnalyzer(false)
              .setThreadPoolMaxSize(4)
              .setScheduledThreadPoolMaxSize(1)
              .addAcceptorConfiguration("inner", inner)
              // Without topic aliases, every publish that passes the wire shows its topic.
              .addAcceptorConfiguration(
                  "mqtt",
                  "tcp://127.0.0.1:0?protocols=MQTT;topicAliasMaximum=0;useEpoll=false;remotingThreads=1")
              .addAddressSetting(
                  "#",
                  new AddressSettings()
                      .setMaxSizeBytes(MAX_QUEUED_BYTES)
                      .setAddressFullMessagePolicy(AddressFullMessagePolicy.DROP))
              .addQueueConfiguration(
                  QueueConfiguration.of(QUEUE)
                      .setAddress("#")
                      .setRoutingType(RoutingType.MULTICAST)
                      .setDurable(false));
      artemis.setConfiguration(settings).start();
      innerPort =
          artemis.getActiveMQServer().getRemotingService().getAcceptor("mqtt").getActualPort();
      wire.leadTo(innerPort);
      locator = ActiveMQClient.createServerLocator(inner).setPreAcknowledge(true);
      ClientSession session = locator.createSessionFactory().createSession();
      ClientConsumer consumer = session.createConsumer(QUEUE);
      session.start();
      Background.thread(() -> consume(consumer)).start();
    } catch (Exception e) {
      wire.close();
      throw new IOException("The broker did not start: " + e, e);
    }
  }

  private void consume(ClientConsumer consumer) {
    try {
      while (!closed) {
        ClientMessage message = consumer.receive(200);
        if (message != null
            && message.containsProperty("mqtt.qos.level")
            && !message.getAddress().startsWith("devices.")) {
          byte[] payload = new byte[message.getBodySize()];
          message.getBodyBuffer().readBytes(payload);
          String topic = message.getAddress().replace('.', '/').replace("\\/", ".");
          if (!deviceTopics.contains(topic)) {
            deliver(Write.ofMessage(topic, new String(payload, UTF_8)), message.getTimestamp());
          }
        }
      }
    } catch (ActiveMQException e) {
      if (!closed) {
        LoggerFactory.getLogger(Broker.class).error("The consumer has stopped", e);
      }
    }
  }

  /** One thread does this, so a late message holds up those behind it and the order is kept. */
  private void deliver(Write write, long arrived) {
    while (faults.isOn(Fault.STALL_CONSUMER) && !closed) {
      Background.pause(10);
    }
    faults
        .strike(Fault.ACT_LATE, write)
        .ifPresent(rule -> Background.pause(arrived + rule.delay() - System.currentTimeMillis()));
    store.add(write);
    if (faults.hit(Fault.DELIVER_TWICE, write)) {
      store.add(write);
    }
  }

  /**
   * Publishes a device's message at QoS 1, past the wire and its faults. The consumer leaves it.
   */
  synchronized boolean publish(String topic, String payload) {
    if (closed || (deviceTopics.size() >= 100_000 && !deviceTopics.contains(topic))) {
      return false;
    }
    try {
      if (device == null) {
        device =
            new MqttClient(
                "tcp://127.0.0.1:" + innerPort, "simulated-devices", new MemoryPersistence());
        device.setTimeToWait(5_000);
      }
      if (!device.isConnected()) {
        device.connect();
      }
      deviceTopics.add(topic);
      device.publish(topic, payload.getBytes(UTF_8), 1, false);
      return true;
    } catch (MqttException | IllegalArgumentException e) {
      LoggerFactory.getLogger(Broker.class)
          .warn("A device cannot publish on {} ({})", topic, e.toString());
      Background.pause(1_000);
      return false;
    }
  }

  int port() {
    return wire.port();
  }

  @Override
  public synchronized void close() {
    closed = true;
    wire.close();
    locator.close();
    try {
      if (device != null) {
        device.disconnectForcibly(0, 100, false);
        device.close(true);
      }
      artemis.stop();
    } catch (Exception e) {
      LoggerFactory.getLogger(Broker.class).warn("The broker did not stop cleanly", e);
    }
  }
}

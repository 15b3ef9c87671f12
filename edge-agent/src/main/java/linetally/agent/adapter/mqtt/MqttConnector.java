package linetally.agent.adapter.mqtt;

import java.util.List;
import linetally.agent.spi.ConnectionSettings;
import linetally.agent.spi.Connector;
import linetally.agent.spi.SourceSettings;
import linetally.agent.spi.TargetSettings;

/** MQTT 5 and 3.1.1. */
public final class MqttConnector implements Connector {
  @Override
  public List<Type<ConnectionSettings>> connections() {
    return List.of(
        new Type<>(
            "mqtt",
            MqttBroker.KEYS,
            (block, context) ->
                MqttBroker.read(context.name(), block, context.site() + "-" + context.agent())));
  }

  @Override
  public List<Type<SourceSettings>> sources() {
    return List.of(
        new Type<>(
            "mqtt",
            MqttSource.KEYS,
            (block, context) ->
                new MqttSource.Settings(
                    context.name(),
                    context.connection(block, MqttBroker.class),
                    MessagePoller.Settings.read(block, context.zone()))));
  }

  @Override
  public List<Type<TargetSettings>> targets() {
    return List.of(
        new Type<>(
            "mqtt",
            MqttTarget.KEYS,
            (block, context) ->
                MqttTarget.Settings.read(context.connection(block, MqttBroker.class), block)));
  }
}

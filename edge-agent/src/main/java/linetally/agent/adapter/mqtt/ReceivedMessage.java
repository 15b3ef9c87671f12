package linetally.agent.adapter.mqtt;

import java.nio.ByteBuffer;

/**
 * A message for a subscriber.
 *
 * @param id 0 if it came at QoS 0
 * @param retained whether the broker has kept it, and gives it to each new subscription
 */
public record ReceivedMessage(int id, String topic, ByteBuffer payload, boolean retained) {}

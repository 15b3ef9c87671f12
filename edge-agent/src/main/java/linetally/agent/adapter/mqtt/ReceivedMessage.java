package linetally.agent.adapter.mqtt;

import java.nio.ByteBuffer;

/**
 * A message for a subscriber.
 *
 * @param id 0 if it came at QoS 0
 * @param retained whether the broker has kept it, and gives it to each new subscription
 * @param again whether the broker says that it may have sent it before
 */
public record ReceivedMessage(
    int id, String topic, ByteBuffer payload, boolean retained, boolean again) {}

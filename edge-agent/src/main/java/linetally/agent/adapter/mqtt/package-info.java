/** MQTT, on Eclipse Paho: the source, the target and the receiver's subscription. */
@NullMarked
package linetally.agent.adapter.mqtt;

import org.jspecify.annotations.NullMarked;

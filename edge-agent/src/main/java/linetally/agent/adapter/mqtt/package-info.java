/** MQTT, on Eclipse Paho: the source, the target and the receiver's subscription. */
package linetally.agent.adapter.mqtt;

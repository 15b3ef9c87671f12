/** The MQTT target, on Eclipse Paho. */
@NullMarked
package linetally.agent.mqtt;

import org.jspecify.annotations.NullMarked;

/**
 * A simulated plant on real sockets: OPC UA server, MQTT broker, consumer, reference store, and
 * their faults.
 */
@NullMarked
package linetally.simulator.plant;

import org.jspecify.annotations.NullMarked;

/** The benchmark: the packaged agent, and Node-RED beside it, under the same load. */
package linetally.simulator.bench;

/** Writes events by a method or into tags. */
package linetally.agent.adapter.opcua.targets;

/** Looks entries up by a method, in an array or in a history. */
package linetally.agent.adapter.opcua.stores;

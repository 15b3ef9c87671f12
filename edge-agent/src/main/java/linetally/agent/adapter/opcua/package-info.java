/** OPC UA: the connector, with a package for each kind of adapter. */
package linetally.agent.adapter.opcua;

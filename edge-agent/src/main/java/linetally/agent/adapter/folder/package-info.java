/** The folder source: result files that test stations write, in any of the formats. */
package linetally.agent.adapter.folder;

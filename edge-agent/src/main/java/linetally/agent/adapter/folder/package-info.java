/** The folder source: result files that test stations write, as CSV, JSON or JSON Lines. */
package linetally.agent.adapter.folder;

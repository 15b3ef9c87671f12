/**
 * Files that several jobs need: temporary copies, spools, and the manifest of a finished folder.
 */
package linetally.agent.files;

/** Notices by mail. */
package linetally.agent.adapter.mail;

/** What several adapters need: connections that come back by themselves, and shared checks. */
package linetally.agent.adapter.common;

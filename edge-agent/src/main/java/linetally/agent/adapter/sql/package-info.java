/** Databases, over JDBC: the target, the store, and the receiver's tables. */
package linetally.agent.adapter.sql;

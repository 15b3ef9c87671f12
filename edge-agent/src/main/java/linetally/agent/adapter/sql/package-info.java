/** Databases, over JDBC: the store, and the receiver's tables. */
package linetally.agent.adapter.sql;

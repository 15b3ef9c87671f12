/** Databases, over JDBC: the store, and the receiver's tables. */
@NullMarked
package linetally.agent.adapter.sql;

import org.jspecify.annotations.NullMarked;

/** The SQL store: the site's own read-only query, over JDBC. */
@NullMarked
package linetally.agent.sql;

import org.jspecify.annotations.NullMarked;

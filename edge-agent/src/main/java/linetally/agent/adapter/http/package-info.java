/** The HTTP store: a GET that answers with JSON. */
@NullMarked
package linetally.agent.adapter.http;

import org.jspecify.annotations.NullMarked;

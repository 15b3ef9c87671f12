/** The HTTP store: a GET that answers with JSON. */
@NullMarked
package linetally.agent.rest;

import org.jspecify.annotations.NullMarked;

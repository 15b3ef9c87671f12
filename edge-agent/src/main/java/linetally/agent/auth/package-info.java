/** Users, their tokens and passwords. */
@NullMarked
package linetally.agent.auth;

import org.jspecify.annotations.NullMarked;

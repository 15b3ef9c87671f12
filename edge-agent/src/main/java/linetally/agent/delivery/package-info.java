/**
 * One loop for each route: it sends, looks up, and commits what the rules decide. Adapters
 * implement its Target and Store.
 */
@NullMarked
package linetally.agent.delivery;

import org.jspecify.annotations.NullMarked;

/**
 * The files that go to plant IT and come back: exports, imports and receipts, by command or through
 * a share.
 */
@NullMarked
package linetally.agent.exchange;

import org.jspecify.annotations.NullMarked;

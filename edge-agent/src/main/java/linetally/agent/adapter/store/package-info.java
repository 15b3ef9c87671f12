/**
 * Makes a store of any adapter's query: with deadlines, by a business key, beside a guard table.
 */
package linetally.agent.adapter.store;

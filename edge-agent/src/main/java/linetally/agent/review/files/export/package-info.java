/** Writes cases and balances as workbooks, CSV and JSON Lines. */
package linetally.agent.review.files.export;

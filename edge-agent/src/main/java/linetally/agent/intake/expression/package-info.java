/** JSONata expressions, within bounds and with no digit lost. */
package linetally.agent.intake.expression;

package linetally.agent.ledger.derby;

/** A sign that the ledger does not hold what was written to it. The message says what is wrong. */
final class Damage extends RuntimeException {
  private static final long serialVersionUID = 1;

  Damage(String what) {
    super(what);
  }

  Damage(String what, Throwable cause) {
    super(what, cause);
  }
}

package linetally.agent.ledger;

/** The ledger cannot be opened, or has stopped. The message says what to do. */
public class LedgerFault extends RuntimeException {
  private static final long serialVersionUID = 1;

  public LedgerFault(String message) {
    super(message);
  }

  public LedgerFault(String message, Throwable cause) {
    super(message, cause);
  }

  /** The ledger does not hold what was written to it. */
  public static final class Damaged extends LedgerFault {
    private static final long serialVersionUID = 1;

    public Damaged(String message, Throwable cause) {
      super(message, cause);
    }
  }

  /** Another process has the ledger open. */
  public static final class InUse extends LedgerFault {
    private static final long serialVersionUID = 1;

    public InUse(String message, Throwable cause) {
      super(message, cause);
    }
  }
}

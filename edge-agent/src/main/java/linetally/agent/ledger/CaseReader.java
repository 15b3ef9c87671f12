package linetally.agent.ledger;

import java.util.Map;

/** Reads the open cases, by route and in recorded order. The first cursor is 0. */
public interface CaseReader {
  /** Takes events one at a time. */
  interface Visitor<X extends Exception> {
    void visit(Delivery delivery) throws X;
  }

  DeliveryPage page(long cursor, int limit);

  DeliveryPage page(CaseGroup group, long cursor, int limit);

  /** Gives each case to the visitor, page by page. */
  <X extends Exception> void each(Visitor<X> visitor) throws X;

  /** How many cases each group has. It reads no event. */
  Map<CaseGroup, Long> groups();
}

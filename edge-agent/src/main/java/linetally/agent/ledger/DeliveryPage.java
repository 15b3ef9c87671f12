package linetally.agent.ledger;

import java.util.List;
import java.util.OptionalLong;

/** A page of events, and the cursor that continues it, if there may be more. */
public record DeliveryPage(List<Delivery> deliveries, OptionalLong next) {}

package linetally.simulator.plant;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What can be made to go wrong. */
public enum Fault {
  LOSE_REPLY(true, "The write is stored, and its reply never comes."),
  LOSE_REQUEST(true, "The write never arrives, and no reply comes."),
  ACT_LATE(true, "The write is stored only after --delay."),
  DELIVER_TWICE(true, "The write is stored twice."),
  DROP(true, "The write is acknowledged, and not stored."),
  REJECT(true, "The event is refused. MQTT 3.1.1 cannot say so, and drops it."),
  DENY(
      true,
      "The topic or method is not authorised. MQTT 3.1.1 cannot say so, and drops the write."),
  ACT_THEN_FAIL(true, "The write is stored, and the reply is an error."),
  BREAK_CONNECTION(true, "The connection is closed at this write, which is not stored."),
  STALL_CONSUMER(false, "The broker keeps the messages, and the consumer takes none."),
  CUT_LINK(false, "The broker and the OPC UA server cannot be reached."),
  STALL_PLC(false, "The PLC's program stands still, and its server goes on."),
  TORN_READS(false, "A station shows a new sequence before all of the part's fields."),
  BAD_QUALITY(false, "Every tag reads as bad, as when a gateway has lost its PLC."),
  HALF_WRITTEN(false, "A station that writes files stops in the middle of its next part."),
  CLAMP_TAGS(
      false,
      "A number above 255 that is written to In.Quantity becomes 255, and the answer is Good."),
  STORE_DOWN(false, "Lookups fail."),
  STORE_HANGS(false, "HTTP lookups begin an answer and never finish it."),
  STORE_LOGIN_PAGE(false, "HTTP lookups get a login page, with status 200."),
  STORE_CUTS_PAGES(false, "HTTP lookups give at most two entries, without saying so."),
  STORE_EMPTY(false, "Lookups read an empty test database.");

  private final boolean perWrite;
  private final String effect;

  Fault(boolean perWrite, String effect) {
    this.perWrite = perWrite;
    this.effect = effect;
  }

  /** Whether it hits single writes, rather than being on or off. */
  public boolean perWrite() {
    return perWrite;
  }

  public String effect() {
    return effect;
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static Optional<Fault> named(String word) {
    return Arrays.stream(values()).filter(fault -> fault.word().equalsIgnoreCase(word)).findFirst();
  }
}

package linetally.simulator.plant;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A station that presents each part in its tags, under a sequence number or a Boolean request. */
final class HandshakeStation extends Station {
  /** How long a pulse lasts, and the pause after it. */
  private static final long PULSE = MILLISECONDS.toNanos(150);

  /**
   * Its tags.
   *
   * @param trigger the sequence or the request
   * @param reset whether the agent lowers the request
   */
  record Tags(
      Tag trigger, @Nullable Tag ack, boolean reset, @Nullable Tag epoch, List<Tag> fields) {}

  private final Tags tags;
  private final boolean isBoolean;
  private boolean presenting;
  private long changedAt = System.nanoTime();

  HandshakeStation(Place place, Tags tags) {
    super(place);
    this.tags = tags;
    this.isBoolean = tags.trigger().type().equalsIgnoreCase("Boolean");
    newEpoch();
  }

  /** The simulator's own kind, whose tags start with {@code Out.}. */
  static HandshakeStation usual(Plc plc, int number) {
    String block = number == 1 ? "Out." : "Out" + number + ".";
    Tag total = new Tag(plc, block + "Total", "UInt32");
    total.clear();
    List<Tag> fields =
        List.of(
            new Tag(plc, block + "Serial", "String", TextNode.valueOf("{serial}")),
            new Tag(plc, block + "Quantity", "Int32", TextNode.valueOf("1")),
            new Tag(plc, block + "Time", "DateTime", TextNode.valueOf("{time}")));
    Tags tags =
        new Tags(
            new Tag(plc, block + "Seq", "UInt16"),
            new Tag(plc, block + "Ack", "UInt16"),
            false,
            new Tag(plc, block + "Epoch", "UInt32"),
            fields);
    Stream.concat(
            Stream.of(
                tags.trigger(),
                tags.ack(),
                tags.epoch(),
                new Tag(plc, block + "Heartbeat", "Boolean")),
            fields.stream())
        .forEach(tag -> requireNonNull(tag).clear());
    return new HandshakeStation(new Place(plc, Integer.toString(number), number, total), tags);
  }

  @Override
  void step() {
    long trigger = tags.trigger().number();
    Tag ack = tags.ack();
    boolean rested = System.nanoTime() - changedAt > PULSE;
    boolean answered = ack != null ? ack.number() == trigger : tags.reset() ? trigger == 0 : rested;
    if (presenting && answered) {
      handedOver();
      presenting = false;
      if (isBoolean && !tags.reset()) {
        setTrigger(0);
        return;
      }
    }
    Part part = next();
    if (!presenting && answered && part != null) {
      presenting = true;
      long next = isBoolean ? 1 : (trigger + 1) % tags.trigger().limit();
      if (next == 0) {
        newEpoch();
      }
      for (Tag field : tags.fields()) {
        // A torn read shows the first field late.
        plc.publish(field.name(), field.valueFor(part), field.equals(tags.fields().get(0)));
      }
      setTrigger(next);
    }
  }

  private void setTrigger(long value) {
    tags.trigger().set(value);
    changedAt = System.nanoTime();
  }

  private void newEpoch() {
    Tag epoch = tags.epoch();
    if (epoch != null) {
      epoch.set((epoch.number() + 1) % epoch.limit());
    }
  }

  @Override
  void reset() {
    super.reset();
    presenting = false;
    newEpoch();
    tags.trigger().clear();
    Optional.ofNullable(tags.ack()).ifPresent(Tag::clear);
  }
}

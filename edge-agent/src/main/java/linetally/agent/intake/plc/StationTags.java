package linetally.agent.intake.plc;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import linetally.agent.event.Content;
import org.jspecify.annotations.Nullable;

/** The tags of one station's handshake. Each call returns within a deadline. */
public interface StationTags {
  /**
   * The numbers that say where a station stands.
   *
   * @param ack absent if the source only listens
   * @param epoch the epoch tag's value, or nothing
   */
  record Numbers(long sequence, @Nullable Long ack, String epoch) {
    boolean pending() {
      return ack != null && ack != sequence;
    }
  }

  /**
   * One consistent read of all the tags.
   *
   * @param time the time tag's value as it goes into the id, or nothing
   * @param instant what that means, if it is a time
   * @param fault why a field has no value, or nothing
   */
  record Reading(
      Numbers numbers, String time, @Nullable Instant instant, ObjectNode data, String fault) {
    long sequence() {
      return numbers.sequence();
    }

    String epoch() {
      return numbers.epoch();
    }

    String stamp() {
      return epoch().isEmpty() || time.isEmpty() ? epoch() + time : epoch() + "-" + time;
    }

    String content() {
      return HexFormat.of().formatHex(Content.hash(data));
    }
  }

  Range range();

  Numbers numbers() throws IOException;

  /** Reads the part, whose numbers may have moved on from those that were just read. */
  Reading part(Numbers numbers) throws IOException;

  void acknowledge(long sequence) throws IOException;
}

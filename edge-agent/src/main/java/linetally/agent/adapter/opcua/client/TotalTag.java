package linetally.agent.adapter.opcua.client;

import java.io.IOException;
import java.util.List;
import linetally.agent.adapter.spi.SharedConnections;
import linetally.agent.adapter.spi.Source;
import linetally.agent.adapter.spi.TotalSettings;
import linetally.agent.source.StationTotal;
import linetally.agent.source.record.Fingerprint;
import linetally.agent.support.settings.Section;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;

/** A station's total in an integer tag. */
public final class TotalTag implements StationTotal {
  private final UaEndpoint endpoint;
  private final Settings settings;
  private @Nullable UaConnection describedIn;
  private Tags.@Nullable Tag tag;

  /** A modulus of 0 stands for the range of the tag's type. */
  record Settings(UaServer server, ExpandedNodeId node, long modulus) implements TotalSettings {
    @Override
    public StationTotal open(SharedConnections shared) {
      return new TotalTag(server.endpoint(shared), this);
    }
  }

  private TotalTag(UaEndpoint endpoint, Settings settings) {
    this.endpoint = endpoint;
    this.settings = settings;
  }

  /** Reads the setting {@code modulus}, or gives 0. */
  public static long modulus(Section section) {
    return section.find("modulus").map(number -> number.as(TotalTag::modulus)).orElse(0L);
  }

  private static long modulus(String text) {
    if (!text.matches("[1-9]\\d{1,17}")) {
      throw new IllegalArgumentException(
          "it is the first value that the counter never shows, such as 32768, and at least 10");
    }
    return Long.parseLong(text);
  }

  /** A counter's value, counted from 0. A modulus of 0 stands for the range of the tag's type. */
  public static Reading reading(Tags tags, Tags.Tag tag, DataValue read, long given)
      throws IOException {
    long modulus = given == 0 ? Tags.range(tag).size() : given;
    long value = Tags.whole(tag, read);
    if (given != 0 && (value < 0 || value >= modulus)) {
      throw new IOException(
          "%s reads %d, which does not fit the modulus %d. Correct that setting."
              .formatted(tag.name(), value, modulus));
    }
    return new Reading(
        Math.floorMod(value, modulus),
        modulus,
        Fingerprint.shortDigest(tags.connection().written(tag.id())));
  }

  @Override
  public Reading read() throws IOException {
    Tags tags = new Tags(endpoint.connection(), Tags.TIMEOUT);
    Tags.Tag known =
        tag != null && tags.connection().equals(describedIn) ? tag : tags.describe(settings.node());
    // After a fault, the PLC's program may have changed.
    tag = null;
    Reading reading = reading(tags, known, tags.read(List.of(known)).get(0), settings.modulus());
    tag = known;
    describedIn = tags.connection();
    return reading;
  }

  @Override
  public boolean isStarting() {
    try {
      endpoint.connection();
      return false;
    } catch (IOException e) {
      return e instanceof Source.Starting;
    }
  }
}

package linetally.agent.adapter.opcua.sources;

import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import linetally.agent.adapter.opcua.client.Nodes;
import linetally.agent.adapter.opcua.client.TagCheck;
import linetally.agent.adapter.opcua.client.Tags;
import linetally.agent.adapter.opcua.client.UaConnection;
import linetally.agent.adapter.opcua.client.UaEndpoint;
import linetally.agent.adapter.opcua.client.UaServer;
import linetally.agent.intake.SourceContext;
import linetally.agent.intake.plc.Counter;
import linetally.agent.settings.Section;
import linetally.agent.spi.SharedConnections;
import linetally.agent.spi.Source;
import linetally.agent.spi.SourceSettings;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;
import org.jspecify.annotations.Nullable;

/** A counter tag, whose increments become events. */
public final class CounterSource implements Source {
  public static final List<String> KEYS =
      List.of("connection", "node", "modulus", "max-rate", "poll");

  private static final Pattern RATE = Pattern.compile("(\\d{1,9}) ?/ ?(\\d{0,4})(s|m|min|h)");

  private final UaEndpoint endpoint;
  private final Settings settings;
  private @Nullable Counter counter;
  private @Nullable UaConnection described;
  private Tags.@Nullable Tag tag;

  /** A modulus of 0 stands for the range of the tag's type. */
  public record Settings(
      UaServer server, ExpandedNodeId node, Counter.Rate rate, long modulus, long poll)
      implements SourceSettings {
    public static Settings read(UaServer server, Section section) {
      long poll = section.millis("poll", 1_000L);
      if (poll > 5_000) {
        throw section.get("poll").wrong("may be at most 5s, or a reset cannot be told from a wrap");
      }
      return new Settings(
          server,
          section.get("node").as(Nodes::parse),
          section.get("max-rate").as(CounterSource::rate),
          section.find("modulus").map(number -> number.as(CounterSource::modulus)).orElse(0L),
          poll);
    }

    @Override
    public Source open(SharedConnections shared) {
      return new CounterSource(this, server.endpoint(shared));
    }
  }

  private CounterSource(Settings settings, UaEndpoint endpoint) {
    this.settings = settings;
    this.endpoint = endpoint;
  }

  private static Counter.Rate rate(String text) {
    Matcher matcher = RATE.matcher(text);
    if (!matcher.matches()
        || Long.parseLong(matcher.group(1)) == 0
        || matcher.group(2).matches("0+")) {
      throw new IllegalArgumentException(
          "write the most parts that the line can make, such as 5/s, 30/m or 8/10s");
    }
    long unit =
        matcher.group(3).equals("s") ? 1_000 : matcher.group(3).equals("h") ? 3_600_000 : 60_000;
    return new Counter.Rate(
        Long.parseLong(matcher.group(1)),
        unit * (matcher.group(2).isEmpty() ? 1 : Long.parseLong(matcher.group(2))));
  }

  private static long modulus(String text) {
    if (!text.matches("[1-9]\\d{1,17}")) {
      throw new IllegalArgumentException(
          "it is the first value that the counter never shows, such as 32768, and at least 10");
    }
    return Long.parseLong(text);
  }

  @Override
  public List<String> check() {
    return new TagCheck(endpoint).integer(settings.node(), false).faults();
  }

  @Override
  public long poll(SourceContext context) throws IOException {
    Tags tags = new Tags(endpoint.connection(), Tags.TIMEOUT);
    if (tag == null || !tags.connection().equals(described)) {
      tag = tags.describe(settings.node());
      described = tags.connection();
    }
    long modulus = settings.modulus() == 0 ? Tags.range(tag).size() : settings.modulus();
    long askedAt = context.clocks().wall();
    long value = Tags.whole(tag, tags.read(List.of(tag)).get(0));
    if (settings.modulus() != 0 && (value < 0 || value >= modulus)) {
      throw new IOException(
          "%s reads %d, which does not fit the modulus %d. Correct that setting."
              .formatted(tag.name(), value, modulus));
    }
    if (counter == null) {
      counter = new Counter(context, modulus, settings.rate(), settings.poll());
    }
    counter.take(Math.floorMod(value, modulus), askedAt);
    return settings.poll();
  }
}

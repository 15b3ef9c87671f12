package linetally.agent.adapter.opcua.client;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import linetally.agent.event.Json;
import org.eclipse.milo.opcua.stack.core.AttributeId;
import org.eclipse.milo.opcua.stack.core.types.builtin.DataValue;
import org.eclipse.milo.opcua.stack.core.types.builtin.DateTime;
import org.eclipse.milo.opcua.stack.core.types.builtin.ExpandedNodeId;

/** Holds tags against what the settings need of them, and collects every fault. It only reads. */
public final class TagCheck {
  /** CurrentWrite, in Part 3, section 8.57. */
  private static final int MAY_WRITE = 2;

  private interface Test {
    void run(Tags tags, Tags.Tag tag) throws IOException;
  }

  public static final String PASSED = "Its nodes exist, and their types and rights fit.";

  private final UaEndpoint endpoint;
  private final List<String> warnings = new ArrayList<>();
  private final Set<String> faults = new LinkedHashSet<>();

  public TagCheck(UaEndpoint endpoint) {
    this.endpoint = endpoint;
  }

  public TagCheck integer(ExpandedNodeId node, boolean written) {
    inspect(
        node,
        (tags, tag) -> {
          Tags.range(tag);
          Tags.whole(tag, tags.read(List.of(tag)).get(0));
          if (written) {
            checkWritable(tags, tag);
          }
        });
    return this;
  }

  public void bit(ExpandedNodeId node, boolean written) {
    inspect(
        node,
        (tags, tag) -> {
          Tags.bit(tag, tags.read(List.of(tag)).get(0));
          if (written) {
            checkWritable(tags, tag);
          }
        });
  }

  public void readable(ExpandedNodeId node) {
    inspect(
        node,
        (tags, tag) -> {
          DataValue value = tags.read(List.of(tag)).get(0);
          if (!value.getStatusCode().isGood()) {
            throw new IOException(
                "%s reads %s. Check the PLC's state and the tag's rights."
                    .formatted(tag.name(), Statuses.name(value.getStatusCode())));
          }
          if (UaValues.json(value.getValue().getValue()).isMissingNode()) {
            throw new IOException(
                tag.name()
                    + " has a type that the agent cannot read, or a structure that the server does"
                    + " not define. Name its members one by one.");
          }
        });
  }

  public void time(ExpandedNodeId node, TimeTag reader) {
    readable(node);
    inspect(
        node,
        (tags, tag) -> {
          Object value = tags.read(List.of(tag)).get(0).getValue().getValue();
          Optional<String> text = TimeTag.text(value);
          String reads =
              "%s reads %s, which is no usable time. "
                  .formatted(tag.name(), Json.quoted(UaValues.json(value)));
          if (reader.instant(value, 0) != null) {
            return;
          }
          if (!(value instanceof Boolean)
              && (value == null
                  || value instanceof DateTime
                  || text.filter(TimeTag::isUnset).isPresent())) {
            warnings.add(reads + "That is right only if the station has made no part yet.");
          } else {
            throw new IOException(
                reads
                    + (value instanceof String
                        ? "Set the source's date-pattern."
                        : "Use a DateTime, a DTL, a DATE_AND_TIME, an epoch number or a text."));
          }
        });
  }

  public void subscribable(ExpandedNodeId node, long sampling) {
    inspect(
        node,
        (tags, tag) -> {
          try (TagSubscription subscription = new TagSubscription(tags, tag, sampling, () -> {})) {
            warnings.addAll(subscription.warnings(sampling));
          }
        });
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  public void fillable(ExpandedNodeId node) {
    inspect(
        node,
        (tags, tag) -> {
          tag.requireFillable();
          checkWritable(tags, tag);
        });
  }

  private static void checkWritable(Tags tags, Tags.Tag tag) throws IOException {
    if (tags.attribute(tag.id(), AttributeId.UserAccessLevel) instanceof Number level
        && (level.intValue() & MAY_WRITE) == 0) {
      throw new IOException("This user may not write " + tag.name() + ". Check the tag's rights.");
    }
  }

  private void inspect(ExpandedNodeId node, Test test) {
    try {
      Tags tags = new Tags(endpoint.connection(), Tags.TIMEOUT);
      test.run(tags, tags.describe(node));
    } catch (IOException e) {
      faults.add(String.valueOf(e.getMessage()));
    }
  }

  public List<String> faults() {
    return List.copyOf(faults);
  }
}

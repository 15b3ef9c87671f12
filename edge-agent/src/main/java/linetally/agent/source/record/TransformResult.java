package linetally.agent.source.record;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record after {@code where} and {@code transform}.
 *
 * @param results one for each event. Of a skipped record, what it would have given.
 * @param fault why it can give no event, or nothing
 * @param heap about how many bytes the transform has added
 */
public record TransformResult(
    List<ObjectNode> results, boolean skipped, String fault, long heap, @Nullable Asked asked) {
  public static TransformResult faulty(String fault) {
    return new TransformResult(List.of(), false, fault, 0, null);
  }
}

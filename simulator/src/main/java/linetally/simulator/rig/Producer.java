package linetally.simulator.rig;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import linetally.simulator.plant.Jsons;

/** A station that reports parts. It repeats a request, with the same ids, until it is answered. */
public record Producer(Http api, String source) {
  public static ObjectNode part(String source, int number) {
    ObjectNode event =
        Jsons.object()
            .put("source", source)
            .put("id", "B17-%06d".formatted(number))
            .put("type", "part.completed");
    event.putObject("data").put("serial", serial(number)).put("result", "OK").put("quantity", 1);
    return event;
  }

  /** The event, brought to 300 bytes. */
  public static ObjectNode padded(ObjectNode event) {
    event.withObject("data").put("note", "x".repeat(300 - event.toString().length() - 10));
    return event;
  }

  public static String serial(int number) {
    return "06%08d".formatted(number);
  }

  /** Reports the parts with these numbers in one request, and returns their action ids. */
  public List<String> make(int first, int count) throws IOException {
    return report(
        IntStream.range(first, first + count).mapToObj(number -> part(source, number)).toList());
  }

  public List<String> report(List<ObjectNode> events) throws IOException {
    String body = Jsons.MAPPER.createArrayNode().addAll(events).toString();
    List<Http.Answer> answers = new ArrayList<>();
    Wait.until(
        "an answer to " + source,
        Duration.ofMinutes(3),
        () -> {
          try {
            Http.Answer answer = api.send("POST", "/v1/events", body);
            return answer.status() != 503 && answers.add(answer);
          } catch (InterruptedIOException e) {
            throw e;
          } catch (IOException e) {
            return false;
          }
        });
    List<String> actionIds =
        answers
            .get(0)
            .body()
            .path("results")
            .valueStream()
            .filter(result -> result.path("status").asInt() <= 201)
            .map(result -> result.path("action_id").asText())
            .toList();
    if (actionIds.size() != events.size()) {
      throw new IOException("A part was refused: " + answers.get(0).body());
    }
    return actionIds;
  }
}

package linetally.simulator.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** The events of {@link Load}, posted singly by an ordinary client: a Node.js program. */
final class NodeLoad implements AutoCloseable {
  private final AtomicInteger made;
  private final Process node;

  NodeLoad(Gateway gateway) throws IOException {
    made = gateway.line.made;
    Path script = gateway.line.folder.path().resolve("load.js");
    try (InputStream in = requireNonNull(NodeLoad.class.getResourceAsStream("load.js"))) {
      Files.copy(in, script);
    }
    Load load = gateway.load();
    ProcessBuilder command =
        new ProcessBuilder(
            "node",
            script.toString(),
            Integer.toString(load.port),
            Integer.toString(Load.CONNECTIONS),
            Load.EVENT,
            Load.NUMBER);
    command.environment().put("TOKEN", load.token);
    node = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  /** Returns once every request has been answered. */
  void post(int events) throws IOException {
    node.outputWriter().append(Load.FIRST + made.getAndAdd(events) + " " + events + "\n").flush();
    if (node.inputReader().readLine() == null) {
      throw new IOException("The Node.js client has failed.");
    }
  }

  @Override
  public void close() {
    node.destroy();
  }
}

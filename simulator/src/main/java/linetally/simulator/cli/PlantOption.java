package linetally.simulator.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import linetally.simulator.rig.Http;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which running simulator to talk to. */
final class PlantOption {
  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "The simulator's HTTP address. Default: ${DEFAULT-VALUE}.")
  private URI url = URI.create("http://127.0.0.1:18080");

  /** Posts the order, or only asks if there is none. */
  JsonNode call(String path, @Nullable JsonNode order) throws IOException {
    if (!"http".equals(url.getScheme()) || url.getHost() == null) {
      throw new IOException("--url looks like http://127.0.0.1:18080.");
    }
    Http plant = new Http("http://" + url.getRawAuthority(), "");
    try {
      return order == null ? plant.get(path) : plant.post(path, order);
    } catch (ConnectException e) {
      throw new IOException(
          "No simulator answers at " + url + ". Start one with: plc-simulator run", e);
    }
  }
}

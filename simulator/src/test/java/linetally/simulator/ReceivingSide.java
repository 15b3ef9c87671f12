package linetally.simulator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import linetally.agent.event.ActionId;
import linetally.simulator.plant.Ports;
import linetally.simulator.rig.AgentProcess;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Mosquitto;
import linetally.simulator.rig.Postgres;
import linetally.simulator.rig.Producer;
import linetally.simulator.rig.Service;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** Mosquitto, PostgreSQL and packaged receivers, set up as config/ and the recipes recommend. */
final class ReceivingSide implements AutoCloseable {
  /** A receiver's process, and its own listener. */
  record Receiver(Service service, Http api) {
    long count(String result) throws IOException {
      return api.text("/metrics")
          .lines()
          .filter(line -> line.contains("{result=\"" + result + "\"}"))
          .mapToLong(line -> (long) Double.parseDouble(line.substring(line.indexOf(' '))))
          .sum();
    }
  }

  final int mqttPort = Ports.free();
  final int sqlPort = Ports.free();
  final Service broker;
  final Service database;
  private final Path folder;
  private final List<Service> receivers = new ArrayList<>();

  ReceivingSide(Path folder) throws IOException, SQLException {
    this.folder = folder;
    database = Postgres.start(folder, sqlPort);
    broker =
        Mosquitto.start(
            folder,
            mqttPort,
            "allow_anonymous true\npersistence_location "
                + folder
                + "/\n"
                + Docs.blocks("recipes", "conf").get(0));
    sql(
        "CREATE USER receiver; CREATE USER reader; GRANT CREATE ON SCHEMA public TO receiver; ALTER"
            + " DEFAULT PRIVILEGES FOR ROLE receiver GRANT SELECT ON TABLES TO reader");
  }

  String sql(String text) throws SQLException {
    return Servers.sql(sqlPort, text);
  }

  /** An example's connections and what follows them, for these servers. */
  String example(String name) throws IOException {
    String text = Files.readString(Path.of("../config", name + ".yaml"));
    return text.substring(text.indexOf("connections:"))
        .replace("1883", "" + mqttPort)
        .replace("127.0.0.1/mes", "127.0.0.1:" + sqlPort + "/postgres")
        .replaceAll(" *password-file.*\n", "")
        .replace("sync-delay: 10s", "sync-delay: 2s");
  }

  /** Launches one, whose readiness is its health. */
  Receiver receiver(String name, UnaryOperator<String> change) throws IOException {
    int port = Ports.free();
    Path config =
        Files.writeString(
            folder.resolve(name + ".yaml"),
            "site: ulm\nagent: "
                + name
                + "\nhttp: {listen: \"127.0.0.1:"
                + port
                + "\"}\n"
                + change.apply(example("receiver")));
    Http api = new Http("http://127.0.0.1:" + port, "");
    Service service =
        new Service(
            List.of(
                AgentProcess.findLauncher().toString(), "receive", "--config", config.toString()),
            folder.resolve(name + ".log"),
            () -> api.answers("/healthz"));
    receivers.add(service);
    return new Receiver(service.launch(), api);
  }

  /** Publishes at QoS 1, and returns once the broker has them all. */
  void publish(Stream<byte[]> payloads) throws Exception {
    MqttConnectOptions options = new MqttConnectOptions();
    options.setMaxInflight(1_000);
    MqttAsyncClient client =
        new MqttAsyncClient("tcp://127.0.0.1:" + mqttPort, "publisher", new MemoryPersistence());
    client.connect(options).waitForCompletion(10_000);
    Deque<IMqttToken> underWay = new ArrayDeque<>();
    for (Iterator<byte[]> all = payloads.iterator(); all.hasNext() || !underWay.isEmpty(); ) {
      if (all.hasNext() && underWay.size() < 100) {
        underWay.add(client.publish("ulm/line3/t", all.next(), 1, false));
      } else {
        underWay.remove().waitForCompletion(30_000);
      }
    }
    client.disconnect().waitForCompletion(10_000);
    client.close();
  }

  static String message(int number) {
    return Producer.padded(Producer.part("line3", number))
        .put("specversion", "1.0")
        .put("actionid", ActionId.derive("ulm", "line3", "" + number).text())
        .toString();
  }

  @Override
  public void close() throws IOException {
    receivers.forEach(Service::close);
    broker.close();
    if (database.process().isAlive()) {
      Servers.end(database, "INT");
    }
    database.close();
  }
}

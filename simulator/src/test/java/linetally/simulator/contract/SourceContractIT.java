package linetally.simulator.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import linetally.agent.adapter.spi.Source;
import linetally.agent.app.Adapters;
import linetally.agent.app.config.ConfiguredSource;
import linetally.agent.ledger.Ledger;
import linetally.agent.ledger.LedgerFault;
import linetally.agent.ledger.SourceChange;
import linetally.agent.ledger.SourceLedger;
import linetally.agent.ledger.derby.DerbyLedger;
import linetally.agent.source.Declarations;
import linetally.agent.source.RouteMatch;
import linetally.agent.source.Routing;
import linetally.agent.source.SourceContext;
import linetally.agent.source.SourceEvents;
import linetally.agent.support.Clocks;
import linetally.simulator.Devices;
import linetally.simulator.plant.Fault;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What {@link Source} promises, for every source, on a real ledger. What the station made is the
 * judge.
 */
@ParameterizedClass
@MethodSource("sources")
class SourceContractIT extends AdapterContract {
  @Parameter String type;
  private Ledger ledger;
  private ConfiguredSource configured;
  private MqttClient device;
  private Source source;
  private SourceContext context;
  private int made;
  private boolean commitsFail;

  static Stream<String> sources() {
    return withBothVersions(types(Adapters.TYPES.sources));
  }

  @BeforeEach
  void open() throws Exception {
    startPlant(type);
    String settings =
        switch (type) {
          case "opcua-handshake" ->
              "type: opcua-handshake, connection: plc, sequence: '@Out.Seq', ack: '@Out.Ack',"
                  + " epoch: '@Out.Epoch', fields: {quantity: '@Out.Quantity'}";
          case "opcua-counter" ->
              "type: opcua-counter, connection: plc, node: '@Counter', modulus: 32768, max-rate:"
                  + " 1000/s";
          case "opcua-change" ->
              "type: opcua-change, connection: plc, node: '@Counter', transform: '{\"quantity\": to"
                  + " - from}'";
          case "mqtt", "mqtt311" ->
              "type: mqtt, connection: " + type + ", topic: 'devices/#', id: '{serial}'";
          case "folder" ->
              "type: folder, path: results, id: '{serial}', numbers: [quantity], poll: 10ms,"
                  + " settle: 100ms";
          default -> throw new AssertionError("The suite cannot set up a source of type " + type);
        };
    connections +=
        (connections.isEmpty() ? "" : ", ") + "out: {type: mqtt, url: 'tcp://127.0.0.1:1'}";
    configured =
        configure(
                "{type: mqtt, connection: out, topic: t}",
                HTTP_STORE,
                "{name: st, event-type: t, " + settings + "}")
            .sources()
            .get(0);
    Files.writeString(
        Files.createDirectory(folder.resolve("results")).resolve("log.csv"), "serial,quantity\n");
    DerbyLedger.create(folder.resolve("data"), "ulm");
    ledger = closeAtEnd(DerbyLedger.open(folder.resolve("data"), "ulm"));
    ledger.route("parts");
    closeAtEnd(() -> source.close());
    restart();
    catchUp();
  }

  /** A new source, which has nothing but the ledger to go on. */
  private void restart() {
    if (source != null) {
      source.close();
    }
    SourceLedger real = ledger.source("st");
    SourceLedger failing =
        Reflection.newProxy(
            SourceLedger.class,
            (proxy, method, arguments) -> {
              if (commitsFail
                  && method.getName().equals("commit")
                  && !((SourceChange) arguments[0]).newEvents().isEmpty()) {
                throw new LedgerFault("killed");
              }
              return method.invoke(real, arguments);
            });
    source = adapters.source(configured);
    context =
        new SourceContext(
            new SourceEvents(
                "ulm",
                "st",
                "t",
                new Routing(
                    List.of(new Routing.Destination("parts", RouteMatch.ALL, event -> {})))),
            source.mapping(),
            Declarations.NONE,
            failing,
            Clocks.SYSTEM);
  }

  private void make(int parts) throws Exception {
    if (type.startsWith("opcua")) {
      plant.plc().order(parts, 0);
      soon().until(() -> plant.plc().tallies().get(0).made() == made + parts);
    }
    for (int serial = made; serial < made + parts; serial++) {
      if (type.equals("folder")) {
        Files.writeString(
            folder.resolve("results/log.csv"), "S" + serial + ",1\n", StandardOpenOption.APPEND);
      } else if (type.startsWith("mqtt")) {
        device()
            .publish(
                "devices/1",
                "{\"serial\":\"S%d\",\"quantity\":1}".formatted(serial).getBytes(UTF_8),
                1,
                false);
      }
    }
    made += parts;
  }

  private MqttClient device() throws MqttException {
    if (device == null) {
      device = Devices.connect(plant.mqttUrl(), "device");
      closeAtEnd(
          () -> {
            device.disconnectForcibly(0, 100, false);
            device.close(true);
          });
    }
    return device;
  }

  private long poll() throws IOException {
    return source.poll(context);
  }

  /** Polls until the source says that it has read all that was made before now. */
  private void catchUp() {
    long now = System.currentTimeMillis();
    soon()
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(
            () -> {
              context.await(now);
              poll();
              return context.readUntil() >= now;
            });
  }

  private void assertAllRecordedOnce() {
    catchUp();
    assertThat(
            ledger.route("parts").range(1, 100).stream()
                .mapToInt(delivery -> delivery.event().fields().value("data.quantity").asInt())
                .sum())
        .isEqualTo(made);
    assertThat(context.state().held()).isZero();
  }

  @Test
  void onceItHasCaughtUpEachPartIsRecordedOnceThroughChecksAndRestarts() throws Exception {
    make(5);
    assertThat(source.check()).isEmpty();
    assertThat(context.state().recorded()).isZero();
    assertAllRecordedOnce();
    restart();
    make(3);
    assertAllRecordedOnce();
  }

  @Test
  void itAcknowledgesNothingThatIsNotCommitted() throws Exception {
    commitsFail = true;
    make(3);
    assertThatThrownBy(() -> soon().until(() -> poll() < 0)).isInstanceOf(LedgerFault.class);
    commitsFail = false;
    restart();
    assertAllRecordedOnce();
  }

  @Test
  void whileItCannotReadItSaysWhyAndDoesNotCatchUp() throws Exception {
    make(1);
    assertAllRecordedOnce();
    plant.faults().on(Fault.CUT_LINK);
    Path away = Files.move(folder.resolve("results"), folder.resolve("away"));
    soon()
        .untilAsserted(
            () ->
                assertThatThrownBy(this::poll)
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("Check"));
    long readUntil = context.readUntil();
    assertThatThrownBy(this::poll).isInstanceOf(IOException.class);
    assertThat(context.readUntil()).isEqualTo(readUntil);

    plant.faults().off(Fault.CUT_LINK);
    Files.move(away, folder.resolve("results"));
    assertAllRecordedOnce();
  }
}

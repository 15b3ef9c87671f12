package linetally.simulator.plant;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A running plant. Its broker and its OPC UA server write to the one store. */
public final class Plant implements AutoCloseable {
  /** As a port: leave that server out. */
  public static final int NONE = -1;

  /**
   * How to set a plant up. Port 0 is any free one.
   *
   * @param advertisedHost the name that the OPC UA server gives for itself
   * @param visibilityDelay how many milliseconds an entry stays hidden from lookups
   */
  public record Settings(
      InetAddress host,
      int mqttPort,
      int opcuaPort,
      int httpPort,
      String advertisedHost,
      boolean uniqueKey,
      long visibilityDelay,
      long seed,
      int stations,
      long cycleTime) {
    /** On free loopback ports. */
    public static Settings loopback(boolean mqtt, boolean opcua, boolean uniqueKey, long seed) {
      return new Settings(
          InetAddress.getLoopbackAddress(),
          mqtt ? 0 : NONE,
          opcua ? 0 : NONE,
          0,
          "127.0.0.1",
          uniqueKey,
          0,
          seed,
          1,
          10);
    }
  }

  private final String host;
  private final Faults faults;
  private final ReferenceStore store;
  private final Web web;
  private @Nullable Broker broker;
  private final Plc plc;
  private final List<TcpRelay> relays = new CopyOnWriteArrayList<>();
  private @Nullable PlcServer server;

  private Plant(Settings settings, @Nullable StationsFile site) throws IOException {
    host =
        settings.host().isAnyLocalAddress()
            ? "127.0.0.1"
            : settings.host() instanceof Inet6Address
                ? "[" + settings.host().getHostAddress() + "]"
                : settings.host().getHostAddress();
    faults = new Faults(settings.seed());
    store = new ReferenceStore(faults, settings.uniqueKey(), settings.visibilityDelay());
    plc = new Plc(faults, store, settings.stations(), settings.cycleTime(), site);
    web = new Web(new InetSocketAddress(settings.host(), settings.httpPort()));
  }

  public static Plant start(Settings settings) throws IOException {
    return start(settings, null);
  }

  /** The same with a site's own stations. */
  public static Plant start(Settings settings, @Nullable StationsFile site) throws IOException {
    Plant plant = new Plant(settings, site);
    try {
      if (settings.mqttPort() != NONE) {
        plant.broker =
            new Broker(
                new InetSocketAddress(settings.host(), settings.mqttPort()),
                plant.faults,
                plant.store);
        plant.plc.publishBy(plant.broker::publish);
      }
      if (settings.opcuaPort() != NONE || site != null) {
        plant.plc.start();
      }
      if (settings.opcuaPort() != NONE) {
        plant.server =
            new PlcServer(
                new InetSocketAddress(settings.host(), settings.opcuaPort()),
                settings.advertisedHost(),
                plant.faults,
                plant.store,
                plant.plc);
      }
      StoreCalls calls = new StoreCalls(plant.store, plant.faults);
      plant.web.on("/entries", calls::entries);
      plant.web.on("/bookings", new WriteCalls(plant.store, plant.faults)::book);
      plant.web.on("/tally", calls::tally);
      plant.web.on("/serials", calls::serials);
      plant.web.on("/faults", new FaultCalls(plant)::faults);
      plant.web.on("/line", new FaultCalls(plant)::line);
      return plant;
    } catch (IOException | RuntimeException e) {
      plant.close();
      throw e;
    }
  }

  static IOException cannotListen(InetSocketAddress address, IOException cause) {
    return new IOException(
        "The simulator cannot listen on %s:%d (%s). Stop what uses that port, or choose another."
            .formatted(address.getHostString(), address.getPort(), cause.getMessage()),
        cause);
  }

  public Faults faults() {
    return faults;
  }

  public ReferenceStore store() {
    return store;
  }

  public String mqttUrl() {
    return "tcp://" + host + ":" + requireNonNull(broker).port();
  }

  public String opcuaUrl() {
    return "opc.tcp://" + host + ":" + requireNonNull(server).port();
  }

  public String httpUrl() {
    return "http://" + host + ":" + web.port();
  }

  /** Another way to its HTTP server, which {@link Fault#CUT_LINK} cuts. */
  public String relayedHttpUrl() throws IOException {
    return "http://127.0.0.1:" + relay(0, web.port(), TcpRelay.Plain::new);
  }

  /** A loopback port that leads to a real database's, with this plant's faults on the way. */
  public int relayToDatabase(int port) throws IOException {
    return relayToDatabase(0, port);
  }

  /** The same, on a port of the caller's choice. */
  public int relayToDatabase(int ownPort, int port) throws IOException {
    AtomicLong commits = new AtomicLong();
    return relay(ownPort, port, () -> new CommitRelay(faults, commits));
  }

  private int relay(int ownPort, int port, Supplier<TcpRelay.Relay> kind) throws IOException {
    TcpRelay relay =
        new TcpRelay(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), ownPort), faults, kind);
    relay.leadTo(port);
    relays.add(relay);
    return relay.port();
  }

  /** Restarts the OPC UA server with other namespace indexes. */
  public void renumber() throws IOException {
    requireNonNull(server).restart();
  }

  /** Restarts the OPC UA server with a new certificate, which is valid for so many more days. */
  public void replaceCertificate(int days) throws IOException {
    requireNonNull(server).restart(ServerIdentity.create(days));
  }

  /** Restarts the OPC UA server with this key and certificate. */
  public void replaceCertificate(ServerIdentity identity) throws IOException {
    requireNonNull(server).restart(identity);
  }

  public Plc plc() {
    return plc;
  }

  @Override
  public void close() {
    faults.off(Fault.values());
    relays.forEach(TcpRelay::close);
    web.close();
    if (broker != null) {
      broker.close();
    }
    plc.stop();
    if (server != null) {
      server.close();
    }
  }
}

package linetally.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import linetally.simulator.rig.Http;
import linetally.simulator.rig.Producer;
import org.junit.jupiter.api.Test;

class TlsIT extends PlantScenario {
  @Test
  void theListenerSpeaksOnlyTlsAndCommandsStillReachIt() throws Exception {
    CertificateAuthority authority =
        new CertificateAuthority(folder, "plant").issue("agent", "127.0.0.1", 20);
    plant = RouteSetup.OPCUA.plant(false);
    site =
        new EmbeddedAgent(
            folder,
            "http: {listen: \"127.0.0.1:0\", certificate-file: agent.crt, key-file: agent.key}\n"
                + RouteSetup.OPCUA.configuration(plant, "", ""));
    String token = site.command(0, "user", "add", "line", "--role", "producer").strip();
    HttpRequest post =
        HttpRequest.newBuilder(site.agent.url().resolve("/v1/events"))
            .header("Authorization", "Bearer " + token)
            .POST(HttpRequest.BodyPublishers.ofString(Producer.part("s", 1).toString()))
            .build();

    assertThatThrownBy(
            () -> HttpClient.newHttpClient().send(post, HttpResponse.BodyHandlers.ofString()))
        .isInstanceOf(SSLHandshakeException.class);
    assertThat(
            new Http("http://127.0.0.1:" + site.agent.url().getPort(), token).answers("/healthz"))
        .isFalse();
    assertThat(
            HttpClient.newBuilder()
                .sslContext(authority.context("ca-file: plant.crt"))
                .build()
                .send(post, HttpResponse.BodyHandlers.ofString())
                .statusCode())
        .isEqualTo(201);
    site.awaitCounts("confirmed 1");
    assertThat(site.awaitIncident("certificate-expires").path("message").asText())
        .startsWith("The certificate of the listener expires on");
    assertThat(
            site.metric(
                    "certificate_expiry_timestamp_seconds{certificate=\"The certificate of the"
                        + " listener\"}")
                - Instant.now().getEpochSecond())
        .isBetween(19.9 * 86_400, 20.0 * 86_400);

    site.configure(
        "http: {certificate-file: agent.crt, key-file: plant.key}\n"
            + RouteSetup.OPCUA.configuration(plant, "", ""));
    assertThat(site.command(2, "run")).contains("key-file is not the key of the first certificate");
  }

  @Test
  void anHttpsStoreIsReadWithAClientCertificateAndRefusedUnderAnotherAuthority() throws Exception {
    CertificateAuthority authority =
        new CertificateAuthority(folder, "plant")
            .issue("store", "127.0.0.1", 365)
            .issue("agent", "pc1", 365);
    new CertificateAuthority(folder, "other").issue("unused", "x", 1);
    plant = RouteSetup.MQTT5.plant(false);
    HttpsServer front =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    front.setHttpsConfigurator(
        new HttpsConfigurator(
            authority.context(
                "ca-file: plant.crt, certificate-file: store.crt, key-file: store.key")) {
          @Override
          public void configure(HttpsParameters parameters) {
            SSLParameters demanding = getSSLContext().getDefaultSSLParameters();
            demanding.setNeedClientAuth(true);
            parameters.setSSLParameters(demanding);
          }
        });
    front.createContext(
        "/entries",
        exchange -> {
          byte[] body =
              new Http(plant.httpUrl(), "")
                  .text(exchange.getRequestURI().toString())
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    front.start();
    try {
      String secure =
          RouteSetup.MQTT5
              .configuration(plant, "", "")
              .replace("timeout: 1s,", "timeout: 5s,")
              .replace(
                  plant.httpUrl() + "\"",
                  "https://127.0.0.1:"
                      + front.getAddress().getPort()
                      + "\", ca-file: plant.crt, certificate-file: agent.crt, key-file: agent.key");
      site = new EmbeddedAgent(folder, secure.replace("plant.crt", "other.crt"));
      List<String> made = site.make(3);
      assertThat(site.awaitIncident("store-unreachable").path("message").asText())
          .contains("certification path");
      site.close();
      site.configure(secure);
      site.start();
      site.awaitCounts("confirmed 3");
      assertStoredOnce(made);
    } finally {
      front.stop(0);
    }
  }
}

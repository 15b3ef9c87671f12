package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import linetally.simulator.plant.Fault;
import linetally.simulator.plant.Faults;
import linetally.simulator.plant.Jsons;
import linetally.simulator.plant.ReferenceStore;
import linetally.simulator.plant.ServerIdentity;
import org.eclipse.milo.opcua.stack.core.types.builtin.unsigned.UShort;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A PLC that has tags rather than methods, and a secure one. */
class TagsIT extends PlantScenario {
  static final String RING = "type: opcua-array, node: \"@Ring\"";
  static final String HISTORY = "type: opcua-history, node: \"@Log\"";

  static String configuration(String url, String connection, String store) {
    return """
    connections:
      plc: {type: opcua, url: "%s"%s}
    routes:
      - name: parts
        send-timeout: 1s
        target: {type: opcua-tags, connection: plc, trigger: "@In.Seq", echo: "@In.Ack",
                 fields: {"@In.ActionId": "{action_id}", "@In.Serial": "{data.serial}", "@In.Quantity": "{data.quantity}"}}
        store: {connection: plc, sync-delay: 300ms, %s}
    """
        .formatted(url, connection, store)
        .replace("@", "nsu=urn:plant;s=");
  }

  private void start(String connection, String store) throws IOException {
    plant = RouteSetup.OPCUA.plant(false);
    site = new EmbeddedAgent(folder, configuration(plant.opcuaUrl(), connection, store));
  }

  /** Each entry has its own event's serial. */
  private void assertUnmixed(List<String> made) throws IOException {
    assertStoredOnce(made);
    for (String actionId : made) {
      assertThat(plant.store().held(actionId).get(0).fields())
          .contains(site.event(actionId).at("/event/data/serial").asText());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {RING, HISTORY})
  void eventsGoOneAtATimeAndAreReadBack(String store) throws IOException {
    start(", security: none", store);
    List.of("In.Seq", "In.Ack").forEach(tag -> plant.plc().set(tag, UShort.valueOf(65_530)));
    List<String> made = site.make(60);
    site.awaitCounts("confirmed 60");
    assertUnmixed(made);
    // The ring has long forgotten the first by its recheck, which is no case.
    EmbeddedAgent.eventually(
        () -> assertThat(site.event(made.get(0)).path("history").size()).isEqualTo(6));
    assertThat(site.counts()).isEqualTo("confirmed 60");
  }

  @ParameterizedTest
  @CsvSource({"LOSE_REPLY, false", "LOSE_REPLY, true", "ACT_LATE, false"})
  void afterATriggerTimesOutTheNextFieldsWaitForTheEcho(Fault fault, boolean restart)
      throws IOException {
    start(", security: none", RING);
    confirmFirstPart();
    plant.faults().on(Fault.STALL_PLC);
    plant.faults().on(fault, Faults.Rule.ALWAYS.times(1).matching("In.Seq").lateBy(1_700));
    List<String> made = site.make(3);
    EmbeddedAgent.eventually(
        () -> assertThat(site.outcomes(made.get(0))).containsExactly("unknown"));
    if (restart) {
      site.close();
      site.start();
    }
    EmbeddedAgent.eventually(
        () ->
            assertThat(site.status().path("incidents").toString())
                .contains("the PLC has not taken the last event"));
    assertThat(plant.plc().get("In.ActionId")).isEqualTo(made.get(0));
    plant.faults().off(Fault.STALL_PLC);
    site.awaitCounts("confirmed 4");
    assertUnmixed(made);
  }

  @Test
  void aFailureBeforeTheTriggerIsNotSentAndAStringThatIsCutShortFails() throws IOException {
    start(", security: none", RING);
    plant.faults().on(Fault.LOSE_REPLY, Faults.Rule.ALWAYS.times(1).matching("In.Serial"));
    List<String> made = site.make(1);
    site.awaitCounts("confirmed 1");
    String tooLong = site.record("{'serial':'" + "7".repeat(31) + "','quantity':1}");
    site.awaitCounts("confirmed 1, failed 1");
    assertThat(site.outcomes(made.get(0))).containsExactly("not-sent", "accepted");
    assertThat(site.event(tooLong).path("question").asText()).contains("In.Serial keeps only 30");
    assertThat(plant.store().writes()).isEqualTo(1);
  }

  /** Gives the command that the incident names. */
  static void trustAsTold(EmbeddedAgent site, String words) {
    EmbeddedAgent.eventually(
        () ->
            assertThat(site.status().path("incidents").toString())
                .contains(words, "edge-agent cert trust"));
    EmbeddedAgent.eventually(
        () ->
            site.command(
                0,
                "cert",
                "trust",
                site.status()
                    .path("incidents")
                    .toString()
                    .replaceFirst(".*cert trust (\\w{64}).*", "$1")));
  }

  @Test
  void aServerIsUsedOnlyWithTheCertificateThatAPersonHasTrusted() throws IOException {
    start("", RING);
    site.make(1);
    site.awaitIncident("target-unreachable");
    assertThat(site.counts()).isEqualTo("ready 1");
    site.command(1, "cert", "trust", "0".repeat(64));
    trustAsTold(site, "is not trusted");
    site.awaitCounts("confirmed 1");
    String own =
        Jsons.parse(site.command(0, "cert", "show", "--json"))
            .at("/certificates/0/sha256")
            .asText();

    plant.replaceCertificate(20);
    trustAsTold(site, "is not the trusted one");
    site.close();
    site.start();
    site.make(1);
    site.awaitCounts("confirmed 2");
    assertThat(site.awaitIncident("certificate-expires").path("message").asText())
        .contains("connection plc's server expires on");
    assertThat(site.command(0, "audit", "export").lines())
        .filteredOn(line -> line.contains("certificate-trusted"))
        .hasSize(2);
    assertThat(site.command(0, "cert", "show")).contains(own, "trusted").doesNotContain("offered");

    plant.replaceCertificate(-1);
    trustAsTold(site, "is not the trusted one");
    EmbeddedAgent.eventually(
        () -> assertThat(site.status().path("incidents").toString()).contains("expired on"));
  }

  @ParameterizedTest
  @CsvSource({
    "operator, sign-and-encrypt, true",
    "operator, sign, true",
    "operator, none, true",
    "guess, sign-and-encrypt, false",
    "certificate, sign, true"
  })
  void aUserLogsInByPasswordOrCertificate(String secret, String security, boolean admitted)
      throws Exception {
    Files.writeString(folder.resolve("password"), secret + "\n");
    if (secret.equals("certificate")) {
      ServerIdentity user = ServerIdentity.create(100);
      Files.writeString(
          folder.resolve("user.pem"), pem("CERTIFICATE", user.certificate().getEncoded()));
      Files.writeString(
          folder.resolve("user.key"), pem("PRIVATE KEY", user.keys().getPrivate().getEncoded()));
    }
    start(
        secret.equals("certificate")
            ? ", security: sign, user-certificate-file: user.pem, user-key-file: user.key"
            : ", security: " + security + ", user: operator, password-file: password",
        RING);
    site.make(1);
    trustAsTold(site, "is not trusted");
    if (admitted) {
      site.awaitCounts("confirmed 1");
    } else {
      EmbeddedAgent.eventually(
          () ->
              assertThat(site.status().path("incidents").toString())
                  .contains("Bad_IdentityTokenInvalid")
                  .doesNotContain(secret));
    }
  }

  @Test
  void aValueThatTheBlockClampsIsNeverTriggered() throws IOException {
    start(", security: none", RING);
    plant.faults().on(Fault.CLAMP_TAGS);
    String clamped = site.record("{'serial':'A','quantity':300}");
    String next = site.record("{'serial':'B','quantity':255}");
    site.awaitCounts("confirmed 1, failed 1");
    assertThat(plant.store().all()).extracting(ReferenceStore.Row::actionId).containsExactly(next);
    assertThat(site.event(clamped).path("question").asText())
        .contains("was written as 300 and reads 255");
  }

  private static String pem(String kind, byte[] bytes) {
    return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
        .formatted(kind, Base64.getMimeEncoder().encodeToString(bytes));
  }
}

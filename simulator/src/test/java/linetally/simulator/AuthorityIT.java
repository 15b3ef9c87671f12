package linetally.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.security.KeyPair;
import linetally.simulator.plant.ServerIdentity;
import org.eclipse.milo.opcua.stack.core.util.SelfSignedCertificateGenerator;
import org.junit.jupiter.api.Test;

class AuthorityIT extends PlantScenario {
  private String browse(int status, String settings) throws IOException {
    site.configure(
        "connections: {plc: {type: opcua, url: '%s', %s}}".formatted(plant.opcuaUrl(), settings));
    return site.command(status, "browse", "plc", "nsu=urn:plant;s=Counter");
  }

  @Test
  void aServerIsTrustedOnlyIfItsAuthorityVouchesForItNow() throws Exception {
    plant = RouteSetup.OPCUA.plant(false);
    site = new EmbeddedAgent(folder);
    CertificateAuthority authority = new CertificateAuthority(folder, "plant");
    new CertificateAuthority(folder, "other");
    assertThat(browse(1, "ca-file: plant.crt")).contains("is not one that the ca-file vouches for");

    KeyPair keys = SelfSignedCertificateGenerator.generateRsaKeyPair(2048);
    ServerIdentity server = authority.issue(keys, "127.0.0.1", 30);
    plant.replaceCertificate(server);
    assertThat(browse(0, "ca-file: plant.crt")).contains("Int16");
    assertThat(browse(1, "ca-file: other.crt")).contains("is not one that the ca-file vouches for");
    authority.revoke(server.certificate());
    assertThat(browse(1, "ca-file: plant.crt, crl-file: revoked.crl")).contains("has been revoked");

    plant.replaceCertificate(authority.issue(keys, "127.0.0.9", 30));
    assertThat(browse(1, "ca-file: plant.crt")).contains("is not for the host 127.0.0.1");
    assertThat(
            browse(
                0,
                "ca-file: plant.crt, crl-file: revoked.crl, application-uri:"
                    + " 'urn:linetally:plc-simulator'"))
        .contains("Int16");

    plant.replaceCertificate(authority.issue(keys, "127.0.0.1", -1));
    assertThat(browse(1, "ca-file: plant.crt"))
        .contains("is not one that the ca-file vouches for now");
  }
}

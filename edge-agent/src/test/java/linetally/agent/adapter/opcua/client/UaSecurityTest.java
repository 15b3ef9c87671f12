package linetally.agent.adapter.opcua.client;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import linetally.agent.Events;
import linetally.agent.adapter.common.Reconnector;
import org.eclipse.milo.opcua.sdk.client.OpcUaClientConfig;
import org.eclipse.milo.opcua.stack.core.security.SecurityPolicy;
import org.eclipse.milo.opcua.stack.core.types.enumerated.MessageSecurityMode;
import org.eclipse.milo.opcua.stack.core.types.enumerated.UserTokenType;
import org.eclipse.milo.opcua.stack.core.types.structured.EndpointDescription;
import org.eclipse.milo.opcua.stack.core.types.structured.UserTokenPolicy;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UaSecurityTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"sign, Sign, Basic256Sha256, None", "none, None, None, None", "none, None, None,"})
  void aPasswordThatWouldGoInTheClearIsNotSent(
      String word, MessageSecurityMode mode, SecurityPolicy channel, SecurityPolicy token)
      throws Exception {
    UaSecurity security =
        new UaSecurity(
            "plc",
            Events.section(folder, "security: " + word + "\nuser: a\npassword: ${SECRET}"),
            Certificates.in(folder, "ulm", "pc1"));
    UserTokenPolicy[] offered = {
      new UserTokenPolicy(
          "1", UserTokenType.UserName, null, null, token == null ? null : token.getUri())
    };
    EndpointDescription endpoint =
        new EndpointDescription(
            "opc.tcp://plc", null, null, mode, channel.getUri(), offered, null, null);
    assertThatThrownBy(() -> security.configure(OpcUaClientConfig.builder(), endpoint))
        .isInstanceOf(Reconnector.Unreachable.class)
        .hasMessageContaining("can be read on the network");
  }
}

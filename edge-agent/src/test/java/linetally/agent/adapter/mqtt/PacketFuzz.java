package linetally.agent.adapter.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * Whatever a broker sends ends the connection in words, or reaches Paho in a form that it can read.
 */
public final class PacketFuzz {
  private PacketFuzz() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws Exception {
    for (boolean version5 : List.of(false, true)) {
      PacketGuard guard = new PacketGuard(new ByteArrayInputStream(bytes), version5, length -> {});
      for (byte[] packet = next(guard); packet != null; packet = next(guard)) {
        try {
          assertThat(
                  version5
                      ? org.eclipse.paho.mqttv5.common.packet.MqttWireMessage.createWireMessage(
                          packet)
                      : org.eclipse.paho.client.mqttv3.internal.wire.MqttWireMessage
                          .createWireMessage(packet))
              .isNotNull();
        } catch (org.eclipse.paho.mqttv5.common.MqttException refused) {
          // Paho ends the connection for a code that no version has, or a property that stands
          // twice.
          assertThat(refused.getReasonCode()).isIn(50_001, 50_005);
          break;
        }
      }
    }
  }

  private static byte[] next(PacketGuard guard) {
    byte[] packet = new byte[8 * 1024];
    try {
      return Arrays.copyOf(packet, guard.read(packet, 0, packet.length));
    } catch (IOException ended) {
      return null;
    }
  }
}

package linetally.agent.adapter.opcua.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelFuture;
import io.netty.channel.embedded.EmbeddedChannel;
import org.eclipse.milo.opcua.stack.core.types.structured.CallMethodRequest;
import org.eclipse.milo.opcua.stack.core.types.structured.CallRequest;
import org.eclipse.milo.opcua.stack.transport.client.uasc.UascRequest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RequestGateTest {
  private final RequestGate gate = new RequestGate();
  private final EmbeddedChannel channel = new EmbeddedChannel();
  private final CallRequest request = new CallRequest(null, new CallMethodRequest[0]);

  @BeforeEach
  void install() {
    gate.install(channel.pipeline());
    gate.watch(request);
  }

  @Test
  void aRequestThatWentThroughIsRemembered() {
    assertThat(channel.writeOutbound(new UascRequest(1, request))).isTrue();
    gate.shut();
    assertThat(gate.passed(request)).isTrue();
  }

  @Test
  void aRequestThatWasStillWaitingNeverLeaves() {
    gate.shut();
    ChannelFuture written = channel.pipeline().writeAndFlush(new UascRequest(1, request));
    channel.runPendingTasks();
    assertThat(written.isSuccess()).isFalse();
    assertThat(channel.outboundMessages()).isEmpty();
    assertThat(gate.passed(request)).isFalse();
    assertThat(gate.closed()).isDone();
  }

  @Test
  void aReconnectGetsNoChannel() {
    EmbeddedChannel second = new EmbeddedChannel();
    gate.install(second.pipeline());
    assertThat(second.isOpen()).isFalse();
  }

  @Test
  void aRequestThatWasStillWaitingDoesNotLeaveOnAResumedSession() {
    gate.shut();
    assertThat(gate.passed(request)).isFalse();
    EmbeddedChannel second = new EmbeddedChannel();
    gate.next().install(second.pipeline());

    assertThat(second.pipeline().writeAndFlush(new UascRequest(1, request)).isSuccess()).isFalse();
    assertThat(second.outboundMessages()).isEmpty();
    assertThat(
            second.writeOutbound(
                new UascRequest(2, new CallRequest(null, new CallMethodRequest[0]))))
        .isTrue();
  }
}

package linetally.agent.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
  @Test
  void pausesDoubleAfterThreeFailuresUpToTheLimitAndOnlyForThatKey() {
    Throttle throttle = new Throttle(2_000, () -> 0);
    assertThat(LongStream.range(0, 8).map(i -> throttle.failed("a")))
        .containsExactly(0L, 0L, 0L, 250L, 500L, 1_000L, 2_000L, 2_000L);
    assertThat(throttle.failed("b")).isZero();
  }
}

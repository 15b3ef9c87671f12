package linetally.agent.web.console;

import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.List;

/**
 * A bar for each of the last minutes, in a box of 600 by 100.
 *
 * @param top the value at the box's upper edge
 * @param mark the height of a line across it, or -1
 */
public record Chart(List<Integer> heights, long top, int mark) {
  /** Scales values, oldest first. One that is not above zero has no bar. */
  static Chart of(List<Long> values, long line) {
    long most = Math.max(Math.max(1, line * 5 / 4), Collections.max(values));
    long unit = LongMath.pow(10, LongMath.log10(most, RoundingMode.FLOOR));
    long top = LongMath.divide(most, unit, RoundingMode.CEILING) * unit;
    return new Chart(
        values.stream()
            .map(value -> value <= 0 ? 0 : (int) Math.max(2, value * 100 / top))
            .toList(),
        top,
        line <= 0 ? -1 : (int) (line * 100 / top));
  }
}

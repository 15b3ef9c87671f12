package linetally.agent.support;

import com.google.common.base.CharMatcher;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** How constants and durations are written wherever people or programs read them. */
public final class Words {
  private Words() {}

  /** {@code NOT_SEEN} is {@code not-seen}. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public static <E extends Enum<E>> Optional<E> parse(Class<E> type, String word) {
    return Arrays.stream(type.getEnumConstants())
        .filter(constant -> of(constant).equalsIgnoreCase(word.strip()))
        .findFirst();
  }

  /** The largest unit that says it exactly: {@code 90s}, {@code 2h}. */
  public static String duration(long millis) {
    long[] sizes = {86_400_000, 3_600_000, 60_000, 1_000};
    for (int i = 0; i < sizes.length; i++) {
      if (millis > 0 && millis % sizes[i] == 0) {
        return millis / sizes[i] + "dhms".substring(i, i + 1);
      }
    }
    return millis + "ms";
  }

  /** A user's or a server's text, with a space for each line break and other control character. */
  public static String oneLine(String text) {
    return CharMatcher.javaIsoControl().replaceFrom(text, ' ');
  }
}

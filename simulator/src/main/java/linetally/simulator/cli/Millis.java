package linetally.simulator.cli;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads a duration such as 500ms, 30s, 10m or 2h. */
final class Millis implements CommandLine.ITypeConverter<Long> {
  private static final Pattern FORM = Pattern.compile("(\\d{1,7})(ms|s|m|h)");
  private static final Map<String, Long> UNITS =
      Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L);

  @Override
  public Long convert(String text) {
    Matcher matcher = FORM.matcher(text);
    if (!matcher.matches()) {
      throw new CommandLine.TypeConversionException(
          "give a duration with its unit, such as 500ms, 30s, 10m or 2h");
    }
    return Long.parseLong(matcher.group(1)) * requireNonNull(UNITS.get(matcher.group(2)));
  }
}

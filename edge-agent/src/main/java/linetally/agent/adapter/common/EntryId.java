package linetally.agent.adapter.common;

import com.google.common.base.Ascii;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What names a stored entry, in the answer of any target. */
public final class EntryId {
  private static final Pattern NONE =
      Pattern.compile(
          "(?i)[-0.{}]*|-[\\d.]+|4294967295|18446744073709551615|null|none|nil|undefined|false|true");

  private EntryId() {}

  /**
   * A system that has stored nothing often answers with an empty text, zeros, or -1, which may have
   * lost its sign.
   */
  public static @Nullable String of(String given) {
    String text = given.strip();
    return NONE.matcher(text).matches() ? null : Ascii.truncate(text, 200, "...");
  }
}

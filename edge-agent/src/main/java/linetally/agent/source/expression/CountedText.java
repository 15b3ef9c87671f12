package linetally.agent.source.expression;

/** A text that ends a regular expression's search with an exception, if that runs too long. */
public final class CountedText implements CharSequence {
  private static final int MAX_LOOKS = 20_000_000;

  private final String text;
  private int looks;

  public CountedText(String text) {
    this.text = text;
  }

  @Override
  public char charAt(int index) {
    if (++looks > MAX_LOOKS) {
      throw Bounds.tooLong();
    }
    return text.charAt(index);
  }

  @Override
  public int length() {
    return text.length();
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return text.subSequence(start, end);
  }

  @Override
  public String toString() {
    return text;
  }
}

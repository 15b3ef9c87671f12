package linetally.agent.rules;

/** A recorded lookup, with the moment that its answer came. */
public record Lookup(Moment at, Fact.Looked looked) {
  public Finding finding() {
    return looked.finding();
  }

  boolean is(Finding.Kind kind) {
    return looked.finding().kind() == kind;
  }
}

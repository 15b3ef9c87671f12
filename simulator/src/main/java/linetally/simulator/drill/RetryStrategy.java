package linetally.simulator.drill;

/** The usual ways to answer an unknown outcome. The agent has none of them. */
enum RetryStrategy {
  RETRY_ON_ERROR("retry on any error"),
  NEVER_RETRY("never retry"),
  RETRY_AFTER_WAIT("retry after a fixed wait");

  private final String title;

  RetryStrategy(String title) {
    this.title = title;
  }

  String title() {
    return title;
  }
}

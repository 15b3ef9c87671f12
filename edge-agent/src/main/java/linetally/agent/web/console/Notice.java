package linetally.agent.web.console;

/** What became of the last thing that the person did. */
public record Notice(boolean good, String text) {}

package linetally.agent.rules;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A line of a delivery's history. */
public record HistoryEntry(RouteTime at, @JsonProperty("fact") HistoryEvent event) {}
